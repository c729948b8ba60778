package backend

import (
	"cmp"
	"encoding/json"

	"qwenaudio/config"
)

// An object is a part of an agent's own configuration.
type object = map[string]any

// openCodeInline outranks OpenCode's files, the project's too, and leaves them as they are.
const openCodeInline = "OPENCODE_CONFIG_CONTENT"

func (a Agent) configureOpenCode(l launch) error {
	rule := map[string]any{config.AskMode: object{"edit": "ask", "bash": "ask"}, config.FullMode: nil}[a.Mode]
	if rule == nil {
		return nil
	}
	inline := object{}
	if own := l.env[openCodeInline]; own != "" && (json.Unmarshal([]byte(own), &inline) != nil || inline == nil) {
		return failf(codeConfig, "%s must be a plain JSON object for the mode %s to be added to it", openCodeInline, a.Mode)
	}
	// The rules of one of its agents outrank the general ones.
	agents := object{}
	for _, name := range []string{"build", "general", cmp.Or(a.role, "build")} {
		agents[name] = object{"permission": rule}
	}
	merge(inline, object{"permission": rule, "agent": agents})
	l.env[openCodeInline] = encode(inline)
	return nil
}

func merge(into, from object) {
	for key, value := range from {
		old, wasObject := into[key].(object)
		if part, isObject := value.(object); wasObject && isObject {
			merge(old, part)
		} else {
			into[key] = value
		}
	}
}

func encode(configuration object) string {
	encoded, _ := json.MarshalIndent(configuration, "", "  ") // it holds only what JSON can
	return string(encoded)
}
