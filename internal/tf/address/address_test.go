package address

import (
	"slices"
	"testing"
)

func TestParts(t *testing.T) {
	for _, c := range []struct{ addr, config, resource, module, local string }{
		{"t.n", "t.n", "t.n", "", "t.n"},
		{`t.n["a.b"]`, "t.n", "t.n", "", "t.n"},
		{`module.a["x].\"y"].module.b[0].data.t.n[12]`, "module.a.module.b.data.t.n", `module.a["x].\"y"].module.b[0].data.t.n`, "a.b", "data.t.n"},
		{`module.a[0].t.module`, "module.a.t.module", "module.a[0].t.module", "a", "t.module"},
	} {
		t.Run(c.addr, func(t *testing.T) {
			module, local := Split(c.addr)
			got := []string{Config(c.addr), Resource(c.addr), module, local, Join(module, local)}
			if want := []string{c.config, c.resource, c.module, c.local, c.config}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		target, addr string
		want         bool
	}{
		{"t.n", "t.n[0]", true}, {"t.n", "t.name", false}, {"t.n[1]", "t.n[10]", false}, {"t.n", "module.m.t.n", false},
		{"module.m", `module.m["k"].t.n`, true}, {"module.m.t.n", "module.m[0].t.n[1]", true}, {"module.m", "module.mm.t.n", false},
	} {
		t.Run(c.target+" "+c.addr, func(t *testing.T) {
			if got := Covers(c.target, c.addr); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestCompare(t *testing.T) {
	want := []string{`t.k["expenses"]`, `t.k["leave"]`, "t.n[2]", "t.n[10]"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, Compare); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
