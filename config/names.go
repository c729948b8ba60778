package config

import (
	"cmp"
	"fmt"
	"math"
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
	nearest, least := "", math.MaxInt
	for setting := range All {
		for _, name := range setting.Names() {
			distance := levenshtein.ComputeDistance(key, name)
			if bare(key) == bare(name) {
				distance = min(distance, 1)
			}
			if distance < least && distance <= slipsAllowed(key, name) {
				nearest, least = name, distance
			}
		}
	}
	return nearest
}

// slipsAllowed is few outside our prefix, where names are short and alike, as OPENAI_BASE_URL and OPENCLAW_BASE_URL are.
func slipsAllowed(key, name string) int {
	owner, _, _ := strings.Cut(name, "_")
	switch {
	case strings.HasPrefix(key, "QW") && strings.HasPrefix(name, "QW"):
		return 3
	case bare(key) == bare(name):
		return 1
	case len(owner) <= 3 && !strings.HasPrefix(key, owner): // CF_TOKEN is no slip for HF_TOKEN
		return 0
	}
	return min(len(key)/8, 2)
}

// bare drops the parts of a name that are easily forgotten.
func bare(name string) string {
	if rest, ours := strings.CutPrefix(name, ourPrefix); ours {
		return strings.TrimPrefix(rest, "AGENT_")
	}
	return name
}

// meant is Nearest for a key that was found in a layer. One such as LOG_LEVEL, which only lacks our prefix, may well be another program's.
func meant(key string) string {
	if nearest := Nearest(key); bare(nearest) != key || strings.Count(key, "_") > 1 {
		return nearest
	}
	return ""
}

func (c *Config) warnOfTypos() {
	for _, given := range c.strangers() {
		if nearest := meant(given.Key); nearest != "" {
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
		if nearest := meant(given.Key); nearest != "" {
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
		{"no effect: it counts only in the environment", "QWAUDIO_CONFIG_DIR QWAUDIO_DATA_DIR XDG_CONFIG_HOME"},
		{"a Node edition setting with no effect here: with no key, the local voice is used", "QWEN_AUDIO_ALLOW_UNCONFIGURED"},
		{"a Node edition setting with no effect here: there is one user", "~IDENTITY_MODE ~AUTH_SECRET ~MEMORY_OWNER_TTL_MS ~MAX_MEMORY_OWNERS ~ACCESS_KEYS QWEN_AUDIO_GATEWAY_OWNER"},
		{"a Node edition setting with no effect here: each task has an agent session of its own, with no coordinator", "~BACKEND_SESSION_STATE_PATH OPENCODE_BASE_URL"},
		{"a Node edition setting with no effect here: a result stays unread until it is heard", "~TASK_NOTIFICATION_TTL_MS ~TASK_NOTIFICATION_CLAIM_TTL_MS ~ANNOUNCE_INTO_CONTEXT ~ANNOUNCEMENT_MAX_BATCH_ITEMS ~ANNOUNCEMENT_MAX_RETRIES ~ANNOUNCEMENT_ACK_TIMEOUT_MS"},
		{"a Node edition setting with no effect here: missed reminders are said together, and late tasks wait their turn", "~REMINDER_STAGGER_MS"},
		{"a Node edition setting with no effect here: conversations are stored on disk", "~SESSION_TTL_MS ~MAX_SESSIONS"},
		{"a Node edition setting with no effect here: dsh itself speaks ACP", "DEEPSEEK_HARNESS_ACP_BIN"},
		{"a Node edition setting with no effect here: put directions in ASSISTANT.md or USER.md", "~FRONTEND_PROMPT_DIR"},
		{"a Node edition setting with no effect here: there is no such feature here", "QWEN_AUDIO_PREFERENCE_LEARNING QWEN_AUDIO_SESSION_DIGEST QWEN_AUDIO_DOMAIN_LIBRARY QWEN_AUDIO_NOTES_TOOL_ENABLED " +
			"QWAUDIO_STATE_DIR QWAUDIO_CACHE_DIR QWAUDIO_WORKSPACE"},
	} {
		if slices.Contains(strings.Fields(strings.ReplaceAll(group.keys, "~", ourPrefix+"AGENT_")), key) {
			return group.reason
		}
	}
	return ""
}
