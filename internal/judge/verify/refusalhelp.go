package verify

import (
	"fmt"
	"strings"

	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/plan"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// RefusalHelp says what to do about a user's import block that the provider refused with
// the error said. It is empty if the fault lies in the network, the account or the provider.
func RefusalHelp(config *tfconfig.Config, block tfconfig.Import, said string) string {
	_, local := address.Split(block.To)
	resourceType, _, _ := strings.Cut(local, ".")
	switch class := plan.Classify(said); {
	case class.NoImporter:
		return fmt.Sprintf("This release of the provider has no importer for %s, so no ID can work. "+
			"Remove the import block, or try another release of the provider.", resourceType)
	case class.Environment || class.BrokenProtocol || class.LostProvider:
		return ""
	}
	help := fmt.Sprintf("The ID may be wrong. The Import section of the documentation of %s shows the form that it needs.", resourceType)
	if others := config.OtherProviders(block); len(others) > 0 {
		// The engine takes the argument in an import block only while there is no resource block.
		where := "import"
		if config.Resource(block.To) != nil {
			where = "resource"
		}
		help += fmt.Sprintf(" The object may also belong to another provider configuration of this root module (%s). "+
			"To look there, set the provider argument in the %s block, as in `provider = %s`.", strings.Join(others, ", "), where, others[0])
	}
	return help
}
