package keys

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestRebinding(t *testing.T) {
	table, err := Parse(" talk = F9 ctrl+alt+space, copy=ctrl+r,")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[tea.Key]Action{
		{Code: tea.KeyF9}: Talk,
		{Code: tea.KeySpace, Mod: tea.ModCtrl | tea.ModAlt}: Talk,
		{Code: tea.KeySpace, Text: " "}:                     None,
		{Code: 'r', Mod: tea.ModCtrl}:                       Copy,
		{Code: tea.KeyEnter}:                                Send,
	} {
		if got := table.For(InTalk).Match(key, false); got != want {
			t.Errorf("%v does %q, want %q", key, got, want)
		}
	}
}

func TestBadRebindingsSayWhatIsWrong(t *testing.T) {
	for rebindings, want := range map[string]string{
		"speak=f9":        `unknown action "speak": use one of talk, stop`,
		"talk":            "talk has no key",
		"talk=control+t":  `unknown key "control+t"`,
		"talk=alt+ctrl+t": `unknown key "alt+ctrl+t"`,
		"talk=shift+t":    `unknown key "shift+t"`,
		"task_new=j":      "j is bound to both row_down and task_new",
		"copy=esc":        "esc is bound to both stop and copy",
	} {
		if _, err := Parse(rebindings); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", rebindings, err, want)
		}
	}
}
