package estate

import "strings"

// search is a root module whose state is lost in part, beside objects that look like its own.
type search struct {
	name string
	tell func(part)
}

var (
	key    = resource{"aws_kms_key", "key", `description = "the key of @-app"`}
	subnet = subnetOf("subnet", 1)
	// theirVPC has the range of vpc, as the networks of two teams often have.
	theirVPC = vpc.named("theirs")
)

var searches = []search{
	{"only another workspace has it", func(p part) {
		p.Workspaces[Prod] = string(Prod)
		r := pick(p.Estate, vpc, key, resource{"aws_eip", "address", nameTag})
		p.inProd(r)
		p.declare(r)
	}},
	{"both workspaces have it", func(p part) {
		p.Workspaces[Prod] = string(Prod)
		r := pick(p.Estate, vpc, key)
		p.inProd(r)
		p.lose(r)
	}},
	{"another VPC has the same range and subnet", func(p part) {
		p.byHand(theirVPC, inTheirVPC(subnet))
		p.lose(vpc)
		p.loseOrLack(subnet)
	}},
	{"another VPC has a security group of its name", func(p part) {
		web := resource{group.typ, "web", `name = "@-web"`}
		p.byHand(theirVPC, inTheirVPC(web.with("vpc_id = aws_vpc.@_vpc.id")))
		if p.chance(0.5) {
			p.lose(vpc)
			web = web.with("vpc_id = aws_vpc.@_vpc.id")
		}
		p.loseOrLack(web)
	}},
	{"another VPC has a private zone of its name", func(p part) {
		zone := resource{"aws_route53_zone", "zone", `name = "@-app.example.com"`}.
			with("vpc {\nvpc_id = aws_vpc.@_vpc.id\n}")
		p.byHand(theirVPC, inTheirVPC(zone))
		p.lose(vpc)
		p.declare(zone.with(pick(p.Estate, "", "lifecycle {\nignore_changes = [vpc]\n}")))
	}},
	{"its subnet is in another zone", func(p part) {
		p.lose(vpc)
		p.loseAs(subnet.with(`availability_zone = "us-east-1b"`), subnet.with(`availability_zone = "us-east-1a"`))
	}},
	{"its gateway has no Name tag", func(p part) {
		p.lose(vpc)
		p.loseAs(resource{gateway.typ, gateway.name, "vpc_id = aws_vpc.@_vpc.id"}, gateway)
	}},
	{"its rule has one range of two", func(p part) {
		rule := resource{"aws_security_group_rule", "rule", `security_group_id = aws_security_group.@_group.id
type = "ingress"
protocol = "tcp"
from_port = 80
to_port = 80`}
		p.lose(group)
		p.loseAs(rule.with(`cidr_blocks = ["10.0.0.0/8"]`), rule.with(`cidr_blocks = ["10.0.0.0/8", "192.168.0.0/16"]`))
	}},
	{"its route table is the VPC's main one", func(p part) {
		p.lose(vpc)
		main := resource{"aws_default_route_table", table.name, nameTag}
		p.loseAs(main.with("default_route_table_id = aws_vpc.@_vpc.default_route_table_id"), table)
	}},
	{"its subnet is a default one", func(p part) {
		made := resource{"aws_default_subnet", "subnet", `availability_zone = "us-east-1c"`}
		p.loseAs(made, resource{subnet.typ, subnet.name, `vpc_id = "` + made.pasted("vpc_id") + `"
cidr_block = "` + made.pasted("cidr_block") + `"
map_public_ip_on_launch = true`})
	}},
	{"its name has a prefix", func(p part) {
		r := pick(p.Estate, role, group, logs)
		r.body = strings.Replace(r.body, `name = "%NAME"`, `name_prefix = "%NAME-"`, 1)
		p.byHand(r.named(r.name + "2"))
		p.loseOrLack(r)
	}},
	{"it has no name", func(p part) {
		p.byHand(resource{key.typ, "theirs", `description = "the key of @-app2"`})
		p.loseOrLack(key)
	}},
}

func (e *Estate) planDiscover() {
	e.Command = Discover
	s := pick(e, searches...)
	s.tell(e.newPart(s.name))
	if e.chance(0.6) {
		e.loseFamily()
	} else {
		e.loseWithDrift()
	}
	if e.chance(0.45) {
		e.denyReads()
	}
}

// loseFamily has a parent with one of its two children, beside another parent that has both.
func (e *Estate) loseFamily() {
	f := e.pickFamily(anyFamily)
	p := e.newPart(f.name + ": one child of two exists")
	parent, other := f.plainParent(), f.plainParent().named("other")
	p.keep(f.needs...)
	p.byHand(other, f.child(other, "other_first", 1).resource(), f.child(other, "other_second", 2).resource())
	if e.chance(0.3) {
		p.keep(parent)
	} else {
		p.lose(parent)
	}
	p.lose(f.child(parent, "first", 1).resource())
	p.declare(f.child(parent, "second", 2).resource())
}

// loseWithDrift has an object that may have been changed by hand, beside one whose name starts alike.
func (e *Estate) loseWithDrift() {
	s := pick(e, settings...)
	p := e.newPart(s.resource.typ + " beside one with a longer name")
	declared := s.resource.with(s.argument + " = " + s.values[0])
	p.byHand(declared.named(declared.name + "2"))
	if e.chance(0.3) {
		p.loseAs(s.resource.with(s.argument+" = "+s.values[1]), declared)
	} else {
		p.loseOrLack(declared)
	}
}

// loseAs declares a resource whose object was made as made says, and is in no state.
func (p part) loseAs(made, declared resource) {
	p.byHand(made)
	p.declare(declared)
	p.Objects[p.expand(declared.address())] = p.expand(made.address())
}

func (p part) lose(r resource) { p.loseAs(r, r) }

// loseOrLack declares a resource whose object may exist.
func (p part) loseOrLack(r resource) {
	if p.chance(0.5) {
		p.lose(r)
	} else {
		p.declare(r)
	}
}

func inTheirVPC(r resource) resource {
	r.body = strings.ReplaceAll(r.body, vpc.address(), theirVPC.address())
	return r.named("their_" + r.name)
}
