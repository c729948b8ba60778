package tui

import (
	"os"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

// homeWith is a home whose config.env holds lines, under an environment that has only env of our settings.
func homeWith(t *testing.T, lines string, env ...string) Options {
	for setting := range config.All {
		for _, name := range setting.Names() {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	dir := t.TempDir()
	dirs := config.Dirs{Runtime: dir, Data: dir}
	if err := os.WriteFile(dirs.File(), []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	return Options{Config: config.Load(dirs, "")}
}

// find selects a setting in the Settings view.
func (s *session) find(words string) {
	if s.root.page != s.root.settings {
		s.submit("/settings")
	}
	s.write("/")
	s.send(ctrl('u'))
	s.submit(words)
}

func (s *session) fileIs(want string) {
	s.Helper()
	if got, _ := os.ReadFile(s.home.started.Dirs.File()); string(got) != want {
		s.Fatalf("config.env is %q, want %q", got, want)
	}
}

func TestASettingIsExplainedAndAHigherLayerIsWarnedOf(t *testing.T) {
	converse(t, homeWith(t, "# mine\nQWEN_AUDIO_TALK_MODE=hold\n", "QWEN_AUDIO_TALK_MODE=tap"), func(s *session) {
		s.find("talk_mode")
		s.shows("QWEN_AUDIO_TALK_MODE = tap", "Set in the environment.", "Shadows hold in config.env line 2.", "held or tapped")
		s.send(enter, up, up, enter)
		s.fileIs("# mine\nQWEN_AUDIO_TALK_MODE=auto\n")
		s.shows("also set in the environment, which wins")
		s.sent()
	})
}

func TestSecretsAreNeverOnTheScreen(t *testing.T) {
	converse(t, homeWith(t, "DASHSCOPE_API_KEY=sk-old\nHTTPS_PROXY=http://me:hunter2@proxy:1\nDASHSCOPE_APIKEY=sk-slip\n"), func(s *session) {
		s.find("sk-old")
		s.shows("No setting has")
		s.find("dashscope_apikey")
		s.shows("did you mean DASHSCOPE_API_KEY?")
		s.hides("sk-slip")
		s.find("https_proxy socks5")
		s.send(enter)
		s.hides("hunter2")
		s.send(enter) // an empty input keeps what it hides
		s.find("dashscope_api_key model studio")
		s.send(enter)
		s.write("sk-new")
		s.shows("••••••")
		s.hides("sk-new", "sk-old")
		s.send(enter)
		s.hides("sk-new")
		s.fileIs("DASHSCOPE_API_KEY=sk-new\nHTTPS_PROXY=http://me:hunter2@proxy:1\nDASHSCOPE_APIKEY=sk-slip\n")
		if hello := s.sent(api.Connect)[0].Hello; hello.Settings[config.DashScopeKey.Name] != "sk-new" {
			t.Errorf("the gateway was sent %v", hello.Settings)
		}
	})
}

func TestDevicesAndKeysChangeAtOnce(t *testing.T) {
	converse(t, homeWith(t, ""), func(s *session) {
		s.find("input_device")
		s.send(enter, down, down, enter)
		if got := s.home.tried.Get(config.InputDevice); got != "USB Microphone" {
			t.Errorf("the microphone is %q", got)
		}
		s.find("rebinds")
		s.send(enter)
		s.submit("talk=f9")
		s.send(esc, esc)
		s.link.take()
		s.shows("f9")
		s.send(tea.KeyPressMsg{Code: tea.KeyF9})
		s.sent(api.InputStart)
	})
}

func TestABadValueIsKeptToCorrectAndABadFileAppliesOnlyWhatIsSafe(t *testing.T) {
	converse(t, homeWith(t, ""), func(s *session) {
		s.find("mic_warm")
		s.send(enter)
		s.submit("soon")
		s.shows("must be a whole number", "❯ soon")
		s.send(esc, tab)
		s.fileIs("")
		applied := func(file, warning string) config.Values {
			_ = os.WriteFile(s.home.started.Dirs.File(), []byte(file+"DASHSCOPE_API_KEY=sk-new\n"), 0o600)
			s.submit("/settings")
			s.shows(warning)
			s.send(tab)
			return s.home.tried
		}
		got := applied("QWEN_AUDIO_WEB_SEARCH_PROVIDER=nome\nQWEN_AUDIO_MIC_WARM_MS=5\n", "Only sound and keys change")
		if got.Get(config.MicWarm) != "5" || got.Get(config.DashScopeKey) != "" {
			t.Errorf("with a wrong provider, applied %v", got)
		}
		got = applied("QWEN_AUDIO_MIC_WARM_MS=soon\n", "The value in use stays")
		if got.Get(config.MicWarm) != "5" || got.Get(config.DashScopeKey) != "sk-new" {
			t.Errorf("with a wrong time, applied %v", got)
		}
	})
}

func TestALogSettingOffersTheRestart(t *testing.T) {
	converse(t, homeWith(t, ""), func(s *session) {
		s.find("log_level")
		s.send(enter, down, enter)
		s.shows("Restart now?")
		s.write("n")
		s.shows("Settings ↻", "r restart")
		s.write("ry")
		if !s.finished || !s.root.restarting {
			t.Error("the program did not leave to restart")
		}
	})
}

func TestAnUnrelatedChangeKeepsTheChosenModel(t *testing.T) {
	converse(t, homeWith(t, ""), func(s *session) {
		s.submit("/model local ")
		s.sent(api.Connect)
		s.find("mic_warm")
		s.send(enter)
		s.submit("5")
		if hello := s.sent(api.Connect)[0].Hello; hello.RealtimeModel != config.Local {
			t.Errorf("the model is now %q", hello.RealtimeModel)
		}
	})
}

func TestGoingLocalSaysThatMemoryStillLeaves(t *testing.T) {
	converse(t, homeWith(t, "DASHSCOPE_API_KEY=sk-mine\n"), func(s *session) {
		s.find("realtime_provider")
		s.send(enter, down, enter)
		s.shows("conversations still go to dashscope.aliyuncs.com")
	})
}

func TestUsageIsShown(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/usage")
		s.shows("12,345", "peak 13,023", "small")
	})
}
