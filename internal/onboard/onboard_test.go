package onboard

import (
	"os"
	"path/filepath"
	"testing"

	"qwenaudio/config"
)

func TestOnlyAnUnusedHomeIsDue(t *testing.T) {
	for _, setting := range voiceSettings() {
		for _, name := range setting.Names() {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, c := range []struct {
		file, content string
		due           bool
	}{
		{"config.env", "QWEN_AUDIO_TALK_MODE=tap\n", true},
		{"config.env", "OPENAI_API_KEY=sk-1\n", true},
		{"config.env", "DASHSCOPE_API_KEY=sk-1\n", false},
		{"config.env", "QWEN_AUDIO_AGENT_URL=http://127.0.0.1:1\n", false},
		{"conversations/one.jsonl", "{}", false},
		{"state/acp-sessions.json", "{}", false},
		{"first-run.json", `{"version":2}`, false},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, c.file)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(c.content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
		settings := config.Load(config.Dirs{Runtime: dir, Data: dir}, "")
		if err := settings.CreateFiles(); err != nil || Due(settings) != c.due {
			t.Errorf("with %q in %s, due is not %v (%v)", c.content, c.file, c.due, err)
		}
	}
}

func TestTheLocalVoiceWithADashScopeKeyIsNotCalledPrivate(t *testing.T) {
	values := config.Values{config.Provider.Name: config.Local, config.DashScopeKey.Name: "sk-1"}
	if got, want := ReachOf(values), (Reach{Here, Here, "dashscope.aliyuncs.com", "www.so.com"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	values[config.MemoryBaseURL.Name], values[config.LLMBaseURL.Name] = config.Local, "https://llm.example/v1"
	if got, want := ReachOf(values), (Reach{Here, "llm.example", "llm.example", "www.so.com"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
