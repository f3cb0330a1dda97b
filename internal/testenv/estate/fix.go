package estate

import (
	"fmt"
	"strings"
)

// setting is an optional argument of a resource, with two values that are not its default.
type setting struct {
	resource resource
	argument string
	values   [2]string
}

var (
	descriptions = [2]string{`"as written"`, `"made by hand"`}
	teamTags     = [2]string{`{ Team = "web" }`, `{ Team = "data" }`}
)

var settings = []setting{
	{group, "description", descriptions},
	{role, "description", descriptions},
	{role, "max_session_duration", [2]string{"7200", "10800"}},
	{role, "path", [2]string{`"/written/"`, `"/live/"`}},
	{managedPolicy(1), "description", descriptions},
	{logs, "retention_in_days", [2]string{"7", "30"}},
	{topic, "display_name", descriptions},
	{timer, "description", descriptions},
	{images, "tags", teamTags},
	{resource{"aws_ssm_parameter", "parameter", "name = \"%NAME\"\ntype = \"String\"\nvalue = \"plain text\""},
		"description", descriptions},
	{resource{"aws_sfn_activity", "activity", `name = "%NAME"`}, "tags", teamTags},
}

// spelling is one way to give an argument its value. The function writes what that takes, and
// returns the argument's expression, or nothing to leave the argument out.
type spelling struct {
	name  string
	write func(p part, value string) string
}

var spellings = []spelling{
	{"left out", func(part, string) string { return "" }},
	{"left out", func(part, string) string { return "" }},
	{"a constant", func(_ part, value string) string { return value }},
	{"a local", func(p part, value string) string {
		p.write(mainFile, "locals {\n@_value = "+value+"\n}\n\n")
		return "local.@_value"
	}},
	{"a variable's default", func(p part, value string) string {
		p.write(mainFile, "variable \"@_value\" {\ndefault = "+value+"\n}\n\n")
		return "var.@_value"
	}},
	{"in terraform.tfvars", func(p part, value string) string {
		p.write(mainFile, "variable \"@_value\" {}\n\n")
		p.write("terraform.tfvars", "@_value = "+value+"\n")
		return "var.@_value"
	}},
	{"given for each environment", func(p part, value string) string {
		if p.VarFiles {
			p.write(mainFile, "variable \"@_value\" {}\n\n")
			p.write("dev.tfvars", "@_value = "+value+"\n")
			p.write("prod.tfvars", "@_value = "+value+"\n")
			return "var.@_value"
		}
		p.write(mainFile, fmt.Sprintf("locals {\n@_values = {\n%s = %s\nprod = %[2]s\n}\n}\n\n", p.devName(), value))
		return "local.@_values[" + p.envName() + "]"
	}},
	{"a lookup's default", func(p part, value string) string {
		p.write(mainFile, "locals {\n@_values = { test = "+value+" }\n}\n\n")
		return "lookup(local.@_values, " + p.envName() + ", " + value + ")"
	}},
}

func (e *Estate) planFix() {
	e.Command = pick(e, Fix, FixAll, FixAll)
	layout := pick(e, "one environment", "workspaces", "workspaces", "workspaces and var-files", "var-files")
	if layout == "var-files" && e.Workspaces[Dev] != "default" {
		layout = "workspaces and var-files"
	}
	switch layout {
	case "workspaces", "workspaces and var-files":
		e.Workspaces[Prod] = string(Prod)
	case "var-files":
		e.Workspaces[Prod] = e.Workspaces[Dev]
	}
	if e.VarFiles = strings.HasSuffix(layout, "var-files"); e.VarFiles {
		e.files[mainFile] = fmt.Sprintf("variable \"%senv\" {\ntype = string\n}\n\n", e.Prefix())
		for _, env := range []Env{Dev, Prod} {
			e.files[string(env)+".tfvars"] = fmt.Sprintf("%senv = %q\n", e.Prefix(), env)
		}
	}
	e.importWithDrift()
	if e.chance(0.3) {
		e.importWithDrift()
	}
	e.Stories = append(e.Stories, layout)
}

// envName is the expression that tells the environments apart, and devName its value in Dev.
func (e *Estate) envName() string {
	if e.VarFiles {
		return "var." + e.Prefix() + "env"
	}
	return "terraform.workspace"
}

func (e *Estate) devName() string {
	if e.VarFiles {
		return string(Dev)
	}
	return e.Workspaces[Dev]
}

// importWithDrift imports, in Dev, an object that has another value than the configuration gives.
func (e *Estate) importWithDrift() {
	s, how := pick(e, settings...), pick(e, spellings...)
	if e.Command == Fix && e.chance(0.7) {
		how = spellings[0] // Plain --fix only fills in what was left out.
	}
	p := e.newPart(fmt.Sprintf("%s.%s is %s", s.resource.typ, s.argument, how.name))
	in := func(r resource, env, value string) resource {
		r.body = strings.ReplaceAll(r.body, "%NAME", "%NAME-"+env)
		if value == "" {
			return r
		}
		return r.with(s.argument + " = " + value)
	}
	written, live := s.values[0], s.values[1]
	expression := how.write(p, written)
	if expression == "" {
		written = ""
	}
	_, hasProd := e.Workspaces[Prod]
	anyEnv := "${" + e.envName() + "}"

	p.byHand(in(s.resource, e.devName(), live))
	p.declare(in(s.resource, anyEnv, expression))
	p.write(mainFile, fmt.Sprintf("import {\nfor_each = %s == %q ? [\"%s\"] : []\nto = %s\nid = each.value\n}\n\n",
		e.envName(), e.devName(), s.resource.pasted("id"), s.resource.address()))
	if hasProd {
		// Where Prod's object has the same drift, an edit of the shared text is right for both.
		p.inProd(in(s.resource, string(Prod), pick(e, written, written, written, live)))
	}

	if e.chance(0.2) {
		neighbour := s.resource.named("neighbour")
		p.change(in(neighbour, e.devName(), written), in(neighbour, anyEnv, expression))
		if hasProd {
			p.inProd(in(neighbour, string(Prod), written))
		}
	}
}
