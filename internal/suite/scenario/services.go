package scenario

import (
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/hashicorp/hcl/v2"
	"github.com/samber/lo"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/address"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

// serviceReference is a reference of one service block to another, as in service.etcd.port.
type serviceReference struct {
	to    string
	where hcl.Range
}

func (d *decoder) service(block *hcl.Block) (service.Spec, []serviceReference) {
	before := len(d.diags)
	args, blocks := d.content(block.Body, "command setup after_start env packages unprivileged per_scenario start_timeout", header("ready"))
	d.refuseRepeats(blocks, "ready")
	for _, ready := range blocks {
		readyArgs, _ := d.content(ready.Body, "http_path https_path command")
		for _, name := range []string{"http_path", "https_path", "command"} {
			args["ready."+name] = readyArgs[name]
		}
	}
	spec := service.Spec{
		Name:         block.Labels[0],
		Location:     tfconfig.Position(block.DefRange),
		Packages:     d.list(args["packages"], constants),
		Unprivileged: d.flag(args["unprivileged"]),
		StartTimeout: d.duration(args["start_timeout"]),
		PerScenario:  d.flag(args["per_scenario"]),
		External:     !args["command"].set(),
	}
	references, portNames := serviceReferences(args)
	spec.PortNames = portNames
	if spec.External && (len(args) != 1 || !args["env"].set()) {
		if len(d.diags) == before {
			d.fail(block.DefRange, "Missing command", "Give the command that starts the service. For a service that is already running, set only env.")
		}
		return spec, nil
	}

	dir := d.dir
	launch := func(self service.Self) (service.Launch, hcl.Diagnostics) {
		scope := constants
		if !spec.External {
			others := lo.MapValues(self.Needs, func(other service.Self, _ string) cty.Value { return selfValue(other) })
			scope = with(with(scope, "self", selfValue(self)), "service", cty.ObjectVal(others))
		}
		fresh := decoder{dir: dir}
		launch := fresh.launch(args, scope)
		return launch, fresh.diags
	}
	// A trial launch finds the errors in the expressions before anything is started.
	trial := spec.TrialSelf()
	for _, reference := range references {
		trial.Needs[reference.to] = service.Self{Port: 1, Dir: dir}
	}
	_, diags := launch(trial)
	d.diags = append(d.diags, diags...)
	spec.Launch = func(self service.Self) (service.Launch, error) {
		result, diags := launch(self)
		return result, tfconfig.Error(diags)
	}
	return spec, references
}

func selfValue(self service.Self) cty.Value {
	ports := lo.MapValues(self.Ports, func(port int, _ string) cty.Value { return cty.NumberIntVal(int64(port)) })
	return cty.ObjectVal(map[string]cty.Value{
		"port":     cty.NumberIntVal(int64(self.Port)),
		"ports":    cty.ObjectVal(ports),
		"dir":      cty.StringVal(self.Dir),
		"password": cty.StringVal(self.Password),
		"uuid":     cty.StringVal(uuid.NewSHA1(uuid.Nil, []byte(self.Password)).String()),
	})
}

// serviceReferences lists the other services that a block refers to, and the names that it uses in self.ports.NAME.
func serviceReferences(args arguments) (references []serviceReference, portNames []string) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !args[name].set() {
			continue
		}
		for _, traversal := range args[name].Variables() {
			switch a, _ := address.FromTraversal(traversal); {
			case len(a) > 1 && a[0].Name == "service":
				references = append(references, serviceReference{a[1].Name, traversal.SourceRange()})
			case len(a) > 2 && a[0].Name == "self" && a[1].Name == "ports" && !slices.Contains(portNames, a[2].Name):
				portNames = append(portNames, a[2].Name)
			}
		}
	}
	return references, portNames
}

// linkServices gives each service the ones that it refers to, once all files are read.
func (s *Scenario) linkServices() hcl.Diagnostics {
	var e evaluator
	started := map[string]service.Spec{}
	for _, spec := range s.Services {
		if spec.Owned() {
			started[spec.Name] = spec
		}
	}
	var link func(spec service.Spec, users []string) service.Spec
	link = func(spec service.Spec, users []string) service.Spec {
		users, spec.Needs = append(slices.Clip(users), spec.Name), nil
		for _, reference := range s.serviceReferences[spec.Name] {
			switch needed, known := started[reference.to]; {
			case !known:
				e.fail(reference.where, "Unknown service", "No service %q with a command is declared.%s",
					reference.to, didYouMean(reference.to, slices.Sorted(maps.Keys(started))))
			case slices.Contains(users, reference.to):
				e.fail(reference.where, "Services refer to each other", "Service %q needs %q, which cannot start before it.", spec.Name, reference.to)
			case !slices.ContainsFunc(spec.Needs, func(have service.Spec) bool { return have.Name == reference.to }):
				spec.Needs = append(spec.Needs, link(needed, users))
			}
		}
		return spec
	}
	for i, spec := range s.Services {
		s.Services[i] = link(spec, nil)
	}
	return e.diags
}

func (d *decoder) launch(args arguments, scope *hcl.EvalContext) service.Launch {
	launch := service.Launch{
		Setup:      d.commands(args["setup"], scope),
		Command:    d.program(d.command(args["command"], scope)),
		AfterStart: d.commands(args["after_start"], scope),
		Env:        d.environment(args["env"], scope),
		Ready: service.Ready{
			HTTPPath:  d.text(args["ready.http_path"], scope),
			HTTPSPath: d.text(args["ready.https_path"], scope),
			Command:   d.program(d.command(args["ready.command"], scope)),
		},
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		if service.Reserved(name) {
			d.fail(args["env"].Range(), "Reserved variable", "A service cannot set %s, because tfroundtrip sets the proxy and TF_ variables itself. Set input variables with the variables argument.", name)
		}
	}
	return launch
}

func (d *decoder) commands(list expression, scope *hcl.EvalContext) (commands [][]string) {
	if value, ok := d.known(list, scope, cty.List(cty.List(cty.String))); ok {
		for _, command := range value.Elements() {
			commands = append(commands, d.program(d.argv(command, list.Range())))
		}
	}
	return commands
}

// program makes a program's relative path start at the file's folder.
func (d *decoder) program(argv []string) []string {
	if len(argv) > 0 {
		argv[0], _ = d.filePath(argv[0])
	}
	return argv
}
