package backend

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
)

// openCodeInline outranks OpenCode's files, the project's too, and leaves them as they are.
const openCodeInline = "OPENCODE_CONFIG_CONTENT"

func (a Agent) configureOpenCode(l *launch) error {
	if a.Mode != config.AskMode && !a.Provisioned {
		return nil
	}
	inline := object{}
	if own := l.env[openCodeInline]; own != "" && (json.Unmarshal([]byte(own), &inline) != nil || inline == nil) {
		return failf(codeConfig, "%s must be a plain JSON object, since we add to it", openCodeInline)
	}
	if a.Provisioned {
		merge(inline, a.provisionOpenCode(l))
	}
	if a.Mode == config.AskMode {
		// The rules of one of its agents outrank the general ones.
		rules := object{"permission": object{"edit": "ask", "bash": "ask"}}
		merge(inline, rules)
		merge(inline, object{"agent": object{"build": rules, "general": rules, cmp.Or(a.role, "build"): rules}})
	}
	l.env[openCodeInline] = encode(inline)
	return nil
}

func (a Agent) provisionOpenCode(l *launch) object {
	model := bailian + "/" + a.bailianModel()
	settings := object{
		"$schema": "https://opencode.ai/config.json",
		"provider": object{bailian: object{
			"npm": "@ai-sdk/openai-compatible", "name": "Bailian",
			"options": object{"baseURL": a.bailianURL(), "apiKey": "{env:" + config.DashScopeKey.Name + "}"},
			"models":  object{a.bailianModel(): object{"limit": object{"context": bailianContextTokens, "output": bailianOutputTokens}}},
		}},
		"enabled_providers": []string{bailian}, "model": model, "small_model": model, "share": "disabled", "autoupdate": false,
	}
	maps.Copy(l.env, a.ownFiles())
	l.files[l.env["OPENCODE_CONFIG"]] = encode(settings) // for ResumeCommand
	users, ours := cmp.Or(l.env["XDG_CONFIG_HOME"], a.world.path("~/.config")), a.world.private(openCode, bailian, "config")
	l.env["XDG_CONFIG_HOME"] = ours
	delete(l.env, "OPENCODE_CONFIG_DIR")
	l.prepare = func(*process) error { return linkAllBut(openCode, users, ours) }
	return settings
}

// linkAllBut mirrors a directory of settings. OpenCode writes to its own folder
// there as it starts, while the commands that it runs, such as git, need the others.
func linkAllBut(name, from, to string) error {
	if err := os.MkdirAll(to, safefile.DirMode); err != nil {
		return err
	}
	entries, _ := os.ReadDir(from) // a new account has none
	for _, entry := range entries {
		if source := filepath.Join(from, entry.Name()); entry.Name() != name && !strings.HasPrefix(to, source+string(filepath.Separator)) {
			_ = os.Symlink(source, filepath.Join(to, entry.Name())) // most are there from the last time
		}
	}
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
