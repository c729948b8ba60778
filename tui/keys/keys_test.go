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

func TestALaterActionsDefaultGivesWay(t *testing.T) {
	all, err := Parse("talk=f2,copy=ctrl+x d,complete=tab ctrl+n")
	if err != nil {
		t.Fatal(err)
	}
	for action, want := range map[Action]string{Requests: "ctrl+q", NextView: "tab", DiscardTask: "d"} {
		if got := all.For(InTasks).Key(action, false); got != want {
			t.Errorf("%s has the key %q, want %q", action, got, want)
		}
	}
	if got := all.For(InTalk).Match(tea.Key{Code: 'x', Mod: tea.ModCtrl}, false); got != Copy {
		t.Errorf("ctrl+x does %q", got)
	}
}

func TestTheNewestDefaultsGiveWayToAnyAction(t *testing.T) {
	all, err := Parse("sources=ctrl+o")
	if err != nil {
		t.Fatal(err)
	}
	if got := all.For(InTalk).Key(Dictate, true); got != "f3" {
		t.Errorf("%s has the key %q", Dictate, got)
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
