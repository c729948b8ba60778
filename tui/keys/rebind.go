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
	all := Defaults()
	for item := range strings.SplitSeq(strings.ToLower(rebindings), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		if err := all.rebind(item); err != nil {
			return nil, err
		}
	}
	for _, group := range all {
		if err := all.Groups(group.Scope).clash(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (m Map) clash() error {
	owners := map[string]Action{}
	for _, group := range slices.Backward(m) {
		for _, binding := range group.Bindings {
			for _, key := range binding.Keys {
				owner, taken := owners[key]
				if shared := owner == NextView && binding.Action == Complete; taken && owner != binding.Action && !shared {
					return fmt.Errorf("%s is bound to both %s and %s: give one of them another key", key, owner, binding.Action)
				}
				owners[key] = binding.Action
			}
		}
	}
	return nil
}

func (m Map) rebind(item string) error {
	name, value, _ := strings.Cut(item, "=")
	name, keys := strings.TrimSpace(name), strings.Fields(value)
	var names []string
	for _, group := range m {
		for i, binding := range group.Bindings {
			if binding.Action == Action(name) {
				group.Bindings[i].Keys = keys
				return checkKeys(name, keys)
			}
			names = append(names, string(binding.Action))
		}
	}
	return fmt.Errorf("unknown action %q: use one of %s", name, strings.Join(names, ", "))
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
