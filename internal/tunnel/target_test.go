package tunnel

import (
	"strings"
	"testing"
)

func TestTargetsReadAsScpAndGitReadThem(t *testing.T) {
	for text, want := range map[string]Target{
		"desk":                                   {Host: "desk"},
		"desk:":                                  {Host: "desk"},
		"desk:/":                                 {Host: "desk", Directory: "/"},
		"me@corp@desk:/a@b:c d?#%":               {User: "me@corp", Host: "desk", Directory: "/a@b:c d?#%"},
		"desk:~/src":                             {Host: "desk", Directory: "src"},
		"me@[::1]:src":                           {User: "me", Host: "::1", Directory: "src"},
		"ssh://desk/":                            {Host: "desk"},
		"ssh://me@desk:2222/srv/a%20b":           {User: "me", Host: "desk", Port: "2222", Directory: "/srv/a b"},
		"ssh://desk/~/x?program=~/q&assistant=w": {Host: "desk", Directory: "x", Program: "~/q", Assistant: "w"},
	} {
		got, err := Parse(text)
		if err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
		if want.Directory == "/" {
			want.Directory = "/."
		}
		if again, err := Parse(got.String()); err != nil || again != want {
			t.Errorf("%s as %s: got %+v, %v", text, got, again, err)
		}
	}
}

func TestWhatSSHCouldMisreadIsNoTarget(t *testing.T) {
	for _, text := range []string{
		"", ":dir", "-v", "me@-v", "-l@desk", "a b", "a;b", "$(a)", "`a`@desk", "a\nb",
		"ssh://-v/dir", "ssh://a$b", "ssh://desk:port", "ssh://me:hunter2@desk", "ssh://desk/a?b", "https://desk",
	} {
		if got, err := Parse(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}
