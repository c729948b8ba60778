package keys

import (
	"slices"
	"strings"
	"testing"
)

func FuzzTheLastRebindingOfAnActionHolds(f *testing.F) {
	f.Add("talk=f9 ctrl+t, COPY=ctrl+o,", "/Q")
	f.Fuzz(func(t *testing.T, rebindings, word string) {
		if command, ok := FindCommand(strings.ToLower(word)); ok && !slices.Contains(command.Words(), strings.ToLower(word)) {
			t.Errorf("%q runs /%s", word, command.Name)
		}
		all, err := Parse(rebindings + ",talk=f19")
		if err != nil {
			return
		}
		for _, group := range all {
			for _, binding := range group.Bindings {
				if binding.Action == Talk && !slices.Equal(binding.Keys, []string{"f19"}) || checkKeys("", append(binding.Keys, "a")) != nil {
					t.Errorf("%s has %q", binding.Action, binding.Keys)
				}
			}
		}
	})
}
