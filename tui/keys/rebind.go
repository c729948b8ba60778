package keys

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var keyName = sync.OnceValue(func() *regexp.Regexp {
	const named = `space|enter|tab|esc|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1\d|f20`
	// Shift and a character arrive as another character, so no binding could match them.
	return regexp.MustCompile(`^(ctrl\+)?(alt\+)?((shift\+)?(` + named + `)|[!-~])$`)
})

// Parse applies rebindings such as "talk=f9 ctrl+t,copy=ctrl+o" to the defaults.
func Parse(rebindings string) (Map, error) {
	all, rebound := Defaults(), map[Action]bool{}
	for item := range strings.SplitSeq(strings.ToLower(rebindings), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		name, keys, _ := strings.Cut(item, "=")
		action := Action(strings.TrimSpace(name))
		if err := all.rebind(action, strings.Fields(keys)); err != nil {
			return nil, err
		}
		rebound[action] = true
	}
	for _, group := range all {
		all.Groups(group.Scope).giveWay(rebound)
		if err := all.Groups(group.Scope).clash(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// generation says in which version an action came. A rebinding that worked once must not fail on a later action's default.
func generation(action Action) int {
	switch action {
	case Talk, Stop, Send, Retry, Newline, Complete, Previous, Next, PageUp, PageDown, Top, Bottom, Copy, Yes, No, Help, Suspend, Quit:
		return 1
	case Dictate, HandsFree:
		return 3
	}
	return 2
}

// giveWay takes from an action's defaults any key that the user gave to an earlier one.
func (m Map) giveWay(rebound map[Action]bool) {
	owners := map[string]Action{}
	for _, group := range m {
		for _, binding := range group.Bindings {
			for _, key := range binding.Keys {
				if rebound[binding.Action] {
					owners[key] = binding.Action
				}
			}
		}
	}
	for _, group := range m {
		for i, binding := range group.Bindings {
			if !rebound[binding.Action] {
				group.Bindings[i].Keys = slices.DeleteFunc(binding.Keys, func(key string) bool {
					return owners[key] != "" && generation(owners[key]) < generation(binding.Action) && !share(binding.Action, owners[key])
				})
			}
		}
	}
}

// share reports the one pair that may have the same key, as only a draft can be completed.
func share(first, second Action) bool { return first == NextView && second == Complete }

func (m Map) clash() error {
	owners := map[string]Action{}
	for _, group := range slices.Backward(m) {
		for _, binding := range group.Bindings {
			for _, key := range binding.Keys {
				owner, taken := owners[key]
				if taken && owner != binding.Action && !share(owner, binding.Action) {
					return fmt.Errorf("%s is bound to both %s and %s: give one of them another key", key, owner, binding.Action)
				}
				owners[key] = binding.Action
			}
		}
	}
	return nil
}

func (m Map) rebind(action Action, keys []string) error {
	var names []string
	for _, group := range m {
		for i, binding := range group.Bindings {
			if binding.Action == action {
				group.Bindings[i].Keys = keys
				return checkKeys(string(action), keys)
			}
			names = append(names, string(binding.Action))
		}
	}
	return fmt.Errorf("unknown action %q: use one of %s", action, strings.Join(names, ", "))
}

func checkKeys(action string, keys []string) error {
	if len(keys) == 0 {
		return fmt.Errorf("%s has no key: write it like %s=f9", action, action)
	}
	for _, key := range keys {
		if !keyName().MatchString(key) {
			return fmt.Errorf("unknown key %q for %s: write it like f9, ctrl+t or ctrl+alt+space", key, action)
		}
	}
	return nil
}
