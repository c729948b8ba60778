// Package onboard tells a new home from one that is in use, and says where its settings send things.
package onboard

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
)

func marker(dirs config.Dirs) string { return filepath.Join(dirs.Data, "first-run.json") }

// Done reports that the first run was finished, or found to be needless.
func Done(dirs config.Dirs) bool { return exists(marker(dirs)) }

// MarkDone keeps an earlier mark, of whatever version.
func MarkDone(dirs config.Dirs) error {
	return safefile.Ensure(marker(dirs), fmt.Appendf(nil, `{"version":1,"finishedAt":%q}`+"\n", time.Now().UTC().Format(time.RFC3339)))
}

// Due reports a home with no voice chosen and no sign of use. The files that every command creates are no such sign.
func Due(settings *config.Config) bool {
	dirs := settings.Dirs
	if Done(dirs) || slices.ContainsFunc(voiceSettings(), func(setting *config.Setting) bool { return settings.Sources[setting].Layer != "" }) {
		return false
	}
	conversations, _ := os.ReadDir(dirs.Conversations())
	traces := []string{dirs.Usage(), filepath.Join(dirs.Runtime, "tasks.json"), filepath.Join(dirs.Runtime, "memory-audit.jsonl"), filepath.Join(dirs.Data, "frontend-notes.json")}
	return len(conversations) == 0 && !slices.ContainsFunc(traces, exists) && !FromNode(dirs)
}

// voiceSettings leaves out OPENAI_API_KEY, which many people export for other programs, and which chooses no voice.
func voiceSettings() []*config.Setting {
	return []*config.Setting{
		config.Provider, config.RealtimeKey, config.DashScopeKey, config.RealtimeURL, config.RealtimeModel, config.SpeechToSpeechURL,
		config.LocalModels, config.LocalRecognizer, config.LocalVoice, config.LLMModel, config.LLMBaseURL, config.ModelDir, config.GatewayURL,
	}
}

// FromNode reports files that only the Node edition writes.
func FromNode(dirs config.Dirs) bool {
	theirs := []string{
		filepath.Join(dirs.Runtime, "state", "acp-sessions.json"), filepath.Join(dirs.Runtime, "state", "tasks.json"),
		filepath.Join(dirs.Runtime, "data", "USER.md"), filepath.Join(dirs.Data, "frontend-memory.json"),
	}
	user, _ := safefile.Read(filepath.Join(dirs.Data, "USER.md"), 1<<20)
	// Its USER.md begins with a comment on a file that we do not have.
	return slices.ContainsFunc(theirs, exists) || bytes.Contains(user, []byte("不能覆盖 PROMPT.md"))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
