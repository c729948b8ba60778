package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const ourPrefix = "QWEN_AUDIO_"

// Names is the setting's name, and then its aliases.
func (s *Setting) Names() []string { return append([]string{s.Name}, s.Aliases...) }

// Find returns the setting with this name or alias, or nil.
func Find(key string) *Setting {
	for setting := range All {
		if setting.Name == key || slices.Contains(setting.Aliases, key) {
			return setting
		}
	}
	return nil
}

// Nearest is the name of the setting that key is probably a slip for; empty if there is none.
func Nearest(key string) string {
	if whyIdle(key) != "" {
		return ""
	}
	key = strings.ToUpper(strings.ReplaceAll(key, "-", "_"))
	// Other programs' names are short and alike, as OPENAI_BASE_URL and OPENCLAW_BASE_URL are.
	nearest, least := "", min(len(key)/8, 2)+1
	if strings.HasPrefix(key, "QW") {
		least = 4
	}
	for setting := range All {
		for _, name := range setting.Names() {
			distance := levenshtein.ComputeDistance(key, name)
			if bare(key) == bare(name) {
				distance = min(distance, 1)
			}
			if distance < least {
				nearest, least = name, distance
			}
		}
	}
	return nearest
}

// bare drops the parts of a name that are easily forgotten.
func bare(name string) string {
	if rest, ours := strings.CutPrefix(name, ourPrefix); ours {
		return strings.TrimPrefix(rest, "AGENT_")
	}
	return name
}

func (c *Config) warnOfTypos() {
	for _, given := range c.strangers() {
		// A name without our prefix may well be another program's.
		if nearest := Nearest(given.Key); nearest != "" && (bare(nearest) != given.Key || given.Layer == EnvironmentLayer) {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s in %s is not a setting: did you mean %s?", given.Key, given.Source, nearest))
		}
	}
}

// An Idle is an assignment that has no effect.
type Idle struct {
	Source
	Reason string `json:"reason"`
}

// Idle lists the assignments that are meant for us or for the Node edition, and do nothing here.
func (c *Config) Idle() (idle []Idle) {
	for _, given := range c.strangers() {
		reason := whyIdle(given.Key)
		if nearest := Nearest(given.Key); nearest != "" {
			reason = "not a setting: did you mean " + nearest + "?"
		} else if strings.HasPrefix(given.Key, ourPrefix) {
			reason = cmp.Or(reason, "not a setting")
		}
		if reason != "" {
			idle = append(idle, Idle{given.Source, reason})
		}
	}
	return idle
}

// whyIdle explains a name that means something to the Node edition, or elsewhere than in a file.
func whyIdle(key string) string {
	for _, group := range []struct{ reason, keys string }{
		{"it counts only in the environment", "QWAUDIO_CONFIG_DIR QWAUDIO_DATA_DIR XDG_CONFIG_HOME"},
		{"with no key, the local voice is used", "QWEN_AUDIO_ALLOW_UNCONFIGURED"},
		{"there is one user", "~IDENTITY_MODE ~AUTH_SECRET ~MEMORY_OWNER_TTL_MS ~MAX_MEMORY_OWNERS ~ACCESS_KEYS QWEN_AUDIO_GATEWAY_OWNER"},
		{"each task has an agent session of its own, with no coordinator", "~BACKEND_SESSION_STATE_PATH OPENCODE_BASE_URL"},
		{"a result stays unread until it is heard", "~TASK_NOTIFICATION_TTL_MS ~TASK_NOTIFICATION_CLAIM_TTL_MS ~ANNOUNCE_INTO_CONTEXT ~ANNOUNCEMENT_MAX_BATCH_ITEMS ~ANNOUNCEMENT_MAX_RETRIES ~ANNOUNCEMENT_ACK_TIMEOUT_MS"},
		{"missed reminders are said together, and late tasks wait their turn", "~REMINDER_STAGGER_MS"},
		{"conversations are stored on disk", "~SESSION_TTL_MS ~MAX_SESSIONS"},
		{"put directions in ASSISTANT.md or USER.md", "~FRONTEND_PROMPT_DIR"},
		{"there is no such feature here", "~TUI_AUDIO_MODE " +
			"QWEN_AUDIO_PREFERENCE_LEARNING QWEN_AUDIO_SESSION_DIGEST QWEN_AUDIO_DOMAIN_LIBRARY QWEN_AUDIO_NOTES_TOOL_ENABLED " +
			"QWAUDIO_STATE_DIR QWAUDIO_CACHE_DIR QWAUDIO_WORKSPACE"},
	} {
		if slices.Contains(strings.Fields(strings.ReplaceAll(group.keys, "~", ourPrefix+"AGENT_")), key) {
			if strings.HasPrefix(group.keys, "QWAUDIO_CONFIG_DIR") {
				return "no effect: " + group.reason
			}
			return "a Node edition setting with no effect here: " + group.reason
		}
	}
	return ""
}
