package scenario

import (
	"testing"

	"github.com/google/uuid"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
)

func TestAServiceRefersToAnother(t *testing.T) {
	enter(t, fileTexts{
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
			enter(t, fileTexts{"main.tf": "", scenarioFile: source})
			_, err := Load(".")
			wantError(t, err, want)
		})
	}
}

func TestAServiceGetsEachPortThatItNames(t *testing.T) {
	enter(t, fileTexts{"main.tf": "", scenarioFile: `service "a" {
		command     = ["agent", self.port, self.ports.rpc, "-join=${self.ports.serf}", self.ports.rpc]
		after_start = [["bootstrap", self.uuid]]
	}`})
	agent := must(Load(".")).Services[0]
	wantEqual(t, agent.PortNames, []string{"rpc", "serf"})
	self := service.Self{Port: 7, Ports: map[string]int{"rpc": 8, "serf": 9}, Password: "p"}
	launch := must(agent.Launch(self))
	wantEqual(t, launch.Command, []string{"agent", "7", "8", "-join=9", "8"})
	self.Password = "another"
	if token := launch.AfterStart[0][1]; uuid.Validate(token) != nil || token == must(agent.Launch(self)).AfterStart[0][1] {
		t.Errorf("%q is not a UUID of this start's own", token)
	}
}
