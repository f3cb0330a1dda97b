package scenario

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfroundtrip/tfroundtrip/internal/exec/service"
	"github.com/tfroundtrip/tfroundtrip/internal/tf/tfconfig"
)

func (d *decoder) service(block *hcl.Block) service.Spec {
	before := len(d.diags)
	args, blocks := d.content(block.Body, "command setup env packages unprivileged start_timeout", header("ready"))
	d.refuseRepeats(blocks, "ready")
	for _, ready := range blocks {
		readyArgs, _ := d.content(ready.Body, "http_path command")
		args["ready.http_path"], args["ready.command"] = readyArgs["http_path"], readyArgs["command"]
	}
	spec := service.Spec{
		Name:         block.Labels[0],
		Location:     tfconfig.Position(block.DefRange),
		Packages:     d.list(args["packages"], constants),
		Unprivileged: d.flag(args["unprivileged"]),
		StartTimeout: d.duration(args["start_timeout"]),
		External:     !args["command"].set(),
	}
	if spec.External && (len(args) != 1 || !args["env"].set()) {
		if len(d.diags) == before {
			d.fail(block.DefRange, "Missing command", "Give the command that starts the service. One that somebody else runs has env and nothing else.")
		}
		return spec
	}

	dir := d.dir
	launch := func(self service.Self) (service.Launch, hcl.Diagnostics) {
		scope := constants
		if !spec.External {
			scope = with(scope, "self", cty.ObjectVal(map[string]cty.Value{
				"port":     cty.NumberIntVal(int64(self.Port)),
				"dir":      cty.StringVal(self.Dir),
				"password": cty.StringVal(self.Password),
			}))
		}
		fresh := decoder{dir: dir}
		launch := fresh.launch(args, scope)
		return launch, fresh.diags
	}
	_, diags := launch(service.Self{Port: 1, Dir: dir})
	d.diags = append(d.diags, diags...)
	spec.Launch = func(self service.Self) (service.Launch, error) {
		result, diags := launch(self)
		return result, tfconfig.Error(diags)
	}
	return spec
}

func (d *decoder) launch(args arguments, scope *hcl.EvalContext) service.Launch {
	launch := service.Launch{
		Command: d.program(d.command(args["command"], scope)),
		Env:     d.environment(args["env"], scope),
		Ready: service.Ready{
			HTTPPath: d.text(args["ready.http_path"], scope),
			Command:  d.program(d.command(args["ready.command"], scope)),
		},
	}
	if setup, ok := d.known(args["setup"], scope, cty.List(cty.List(cty.String))); ok {
		for _, command := range setup.Elements() {
			launch.Setup = append(launch.Setup, d.program(d.argv(command, args["setup"].Range())))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		if service.Reserved(name) {
			d.fail(args["env"].Range(), "Reserved variable", "A service cannot set %s, which belongs to the fence or the engine. Input variables go in variables.", name)
		}
	}
	return launch
}

// program makes a program's relative path start at the file's folder.
func (d *decoder) program(argv []string) []string {
	if len(argv) > 0 {
		argv[0], _ = d.filePath(argv[0])
	}
	return argv
}
