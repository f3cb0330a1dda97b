package estate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

const mainFile = "main.tf"

// setupValue matches {{ADDRESS.ATTRIBUTE}} in a quoted string. That is a reference in Setup, and
// the value itself in the root module, as if somebody had pasted it there.
var setupValue = regexp.MustCompile(`\{\{(\w+\.\w+)\.(\w+)\}\}`)

// resource is one resource block. In its body, %NAME is a name for its object that no other has.
type resource struct {
	typ, name, body string
}

func (r resource) address() string { return r.typ + ".@_" + r.name }

// pasted is the value of an attribute, for use in a quoted string.
func (r resource) pasted(attribute string) string { return "{{" + r.address() + "." + attribute + "}}" }

func (r resource) named(name string) resource {
	r.name = name
	return r
}

func (r resource) with(lines string) resource {
	if lines != "" {
		r.body += "\n" + lines
	}
	return r
}

func (r resource) namedBody() string { return strings.ReplaceAll(r.body, "%NAME", "@-"+r.name) }

func (r resource) text() string {
	return fmt.Sprintf("resource %q \"@_%s\" {\n%s\n}\n\n", r.typ, r.name, strings.TrimSpace(r.namedBody()))
}

// part writes one story into an estate. In its texts, "@_" starts a name in Terraform, "@-" starts
// one in AWS, and %NET is the first two bytes of an address range.
type part struct {
	*Estate
	prefix string
}

func (e *Estate) newPart(story string) part {
	e.Stories = append(e.Stories, story)
	return part{e, fmt.Sprintf("s%d%c", e.Seed, 'a'+len(e.Stories)-1)}
}

func (p part) expand(text string) string {
	network := fmt.Sprintf("10.%d", p.Seed%250)
	return strings.NewReplacer("@_", p.prefix+"_", "@-", p.prefix+"-", "%NET", network).Replace(text)
}

func (p part) write(file, text string) { p.files[file] += p.expand(text) }

func (p part) writeSetup(text string) {
	p.Setup += setupValue.ReplaceAllString(p.expand(text), "$${$1.$2}")
}

// inState makes objects that Dev's state holds.
func (p part) inState(resources ...resource) {
	for _, r := range resources {
		p.writeSetup(r.text())
	}
}

// inProd makes objects that Prod's state holds.
func (p part) inProd(resources ...resource) {
	for _, r := range resources {
		p.writeSetup(strings.ReplaceAll(r.text(), "@_", ProdPrefix+"@_"))
	}
}

// byHand makes objects that no state holds.
func (p part) byHand(resources ...resource) {
	for _, r := range resources {
		p.inState(r)
		p.Unmanaged = append(p.Unmanaged, p.expand(r.address()))
	}
}

// declare puts resources in the root module.
func (p part) declare(resources ...resource) {
	for _, r := range resources {
		p.write(mainFile, r.text())
	}
}

// keep makes objects that are in the state and in the root module.
func (p part) keep(resources ...resource) {
	p.inState(resources...)
	p.declare(resources...)
}

// change makes an object as before says, and declares it as after says.
func (p part) change(before, after resource) {
	p.inState(before)
	p.declare(after)
}

// importAs declares a resource with an import block.
func (p part) importAs(r resource, id string) {
	p.write(mainFile, fmt.Sprintf("import {\nto = %s\nid = \"%s\"\n}\n\n", r.address(), id))
	p.declare(r)
}

// importOwn makes an object by hand, and imports it to the same resource.
func (p part) importOwn(r resource, id string) {
	p.byHand(r)
	p.importAs(r, id)
}

// forget makes an object that is in the state, and has a removed block.
func (p part) forget(r resource) {
	p.inState(r)
	p.write(mainFile, fmt.Sprintf("removed {\nfrom = %s\nlifecycle {\ndestroy = false\n}\n}\n\n", r.address()))
}

// replace makes an object that the root module replaces: by the given argument, or else by a trigger.
func (p part) replace(r resource, argument string) {
	if argument != "" {
		p.change(r, r.with(argument))
		return
	}
	trigger := resource{"terraform_data", r.name + "_release", ""}
	p.change(trigger.with("input = 1"), trigger.with("input = 2"))
	p.keep(r.with("lifecycle {\nreplace_triggered_by = [" + trigger.address() + "]\n}"))
}

func format(text string) string { return string(hclwrite.Format([]byte(text))) }
