package service

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/config"
)

// launchctl stands in for macOS's.
const launchctl = `#!/bin/sh
[ "$1" = print ] || echo "$1" >>"$HOME/calls"
case $1 in
bootstrap) : >"$HOME/loaded" ;;
bootout) rm "$HOME/loaded" ;;
print) [ -e "$HOME/loaded" ] && printf '%s = {\n\tstate = running\n\tpid = 42\n}\n' "$2" ;;
esac
`

func TestALaunchdAgentFromInstallToUninstall(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	home, ctx := t.TempDir(), t.Context()
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+":"+os.Getenv("PATH"))
	must(os.WriteFile(filepath.Join(home, "launchctl"), []byte(launchctl), 0o700))
	dir := filepath.Join(home, `Tom & Jerry's <"data">`)
	s := managedBy(launchd{}, config.Dirs{Runtime: dir, Data: dir})

	must(s.Install(ctx, "gateway", "--service"))
	definition, _ := os.ReadFile(s.Path)
	var plist struct {
		Arguments []string `xml:"dict>array>string"`
		Values    []string `xml:"dict>dict>string"`
	}
	must(xml.Unmarshal(definition, &plist))
	if !slices.Equal(plist.Arguments[1:], []string{"gateway", "--service"}) || !slices.Equal(plist.Values[:3], []string{dir, dir, os.Getenv("PATH")}) {
		t.Errorf("the property list reads as %q", plist)
	}
	must(s.Start(ctx))
	must(s.Start(ctx))
	running := s.PID(ctx)
	must(s.Uninstall(ctx))
	calls, _ := os.ReadFile(filepath.Join(home, "calls"))
	if got := strings.Fields(string(calls)); running != 42 || s.Installed() || !slices.Equal(got, []string{"enable", "bootstrap", "kickstart", "bootout"}) {
		t.Errorf("pid %d, after %q", running, got)
	}
}
