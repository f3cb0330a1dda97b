package attempt

import (
	"context"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/environments"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
)

// OtherEnvironments finds the other uses of the root module's files.
func (a *Attempt) OtherEnvironments(ctx context.Context) []plan.Environment {
	return environments.Find(ctx, a.Session, a.env).Others
}
