package bisect

import "testing"

func TestGap(t *testing.T) {
	for _, c := range []struct {
		earlier, later string
		skips, room    bool
	}{
		{"3.6.0", "3.6.1", false, false},
		{"3.6.0-beta1", "3.6.0", false, false},
		{"5.68.0", "5.69.0", false, true},
		{"5.100.0", "6.0.0", false, true},
		{"3.1.0", "3.4.1", true, true},
		{"3.6.0", "3.6.2", true, true},
		{"3.5.1", "3.6.1", true, true},
	} {
		if skips, room := Gap(c.earlier, c.later); skips != c.skips || room != c.room {
			t.Errorf("%+v: got %v and %v", c, skips, room)
		}
	}
}
