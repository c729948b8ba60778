package config

import "strings"

// Hands-free talking.
var (
	AudioMode = &Setting{Name: "QWEN_AUDIO_AGENT_TUI_AUDIO_MODE", kind: oneOf(AutoDuplex, HalfDuplex, FullDuplex),
		Help: "Set, the screen opens hands-free. `half` does not listen while it speaks, `full` always does, and `auto` does while echo is under control."}
	SleepAfter = &Setting{Name: "QWEN_AUDIO_SLEEP_MS", Default: "60000", kind: number(0, yearMillis),
		Help: "The quiet spell after which hands-free sleeps; 0 is never."}
	WakePhrase = &Setting{Name: "QWEN_AUDIO_WAKE_PHRASE", Default: "Hey Qwen; 你好千问",
		Help: "What wakes it; part several with `;`. With `off` only the talk key does, and the microphone closes in sleep."}
)

// The values of AudioMode.
const (
	AutoDuplex = "auto"
	HalfDuplex = "half"
	FullDuplex = "full"
)

var handsFreeSection = Section{"Hands-free", []*Setting{AudioMode, SleepAfter, WakePhrase}}

// WakePhrases lists the phrases of WakePhrase.
func (v Values) WakePhrases() (phrases []string) {
	for phrase := range strings.FieldsFuncSeq(v.Get(WakePhrase), func(r rune) bool { return r == ';' || r == '；' }) {
		if phrase = strings.TrimSpace(phrase); phrase != "" && !strings.EqualFold(phrase, "off") {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
