package tunnel

import (
	"strings"
	"testing"
)

func FuzzATargetNamesTheSameHostWhenReadBack(f *testing.F) {
	f.Add("me@[fe80::1%eth0]:~/src/a b")
	f.Add("ssh://me@desk:2222/~/a%3Fb?program=/opt/q&assistant=work")
	f.Fuzz(func(t *testing.T, text string) {
		target, err := Parse(text)
		if err != nil {
			return
		}
		if strings.HasPrefix(target.Host, "-") || strings.ContainsAny(target.User+target.Host+target.Port, " \n$`;'\"") {
			t.Errorf("ssh would be given %q", target.arguments())
		}
		if again, err := Parse(target.String()); err == nil && (again.User != target.User || again.Host != target.Host || again.Port != target.Port) {
			t.Errorf("%#v reads back as %#v", target, again)
		}
	})
}
