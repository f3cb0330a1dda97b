package scenario

import (
	"testing"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
)

func TestAServiceRefersToAnother(t *testing.T) {
	enter(t, files{
		suiteFile:           `service "store" { command = ["store", self.port] }`,
		"a/main.tf":         "",
		"a/" + scenarioFile: `service "api" { command = ["api", service.store.port, service.store.password] }`,
	})
	api := must(Load("a")).Services[1]
	if len(api.Needs) != 1 || api.Needs[0].Name != "store" {
		t.Fatalf("it needs %+v", api.Needs)
	}
	launch := must(api.Launch(service.Self{Needs: map[string]service.Self{"store": {Port: 7, Password: "p"}}}))
	wantEqual(t, launch.Command, []string{"api", "7", "p"})
}

func TestBadReferencesToServices(t *testing.T) {
	const store = "service \"store\" { command = [\"store\"] }\n"
	for want, source := range map[string]string{
		`No service "stor" with a command is declared. Did you mean "store"?`: store + `service "a" { command = [service.stor.port] }`,
		`No service "far" with a command`:                                     "service \"far\" { env = {} }\n" + `service "a" { command = [service.far.port] }`,
		"Services refer to each other":                                        "service \"a\" { command = [service.b.port] }\n" + `service "b" { command = [service.a.port] }`,
		"Unsupported attribute":                                               store + `service "a" { command = [service.store.host] }`,
	} {
		t.Run(want, func(t *testing.T) {
			enter(t, files{"main.tf": "", scenarioFile: source})
			_, err := Load(".")
			wantError(t, err, want)
		})
	}
}
