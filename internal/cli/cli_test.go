package cli_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

func TestMain(m *testing.M) { testkit.Main(m) }

type outcome struct {
	out, err string
	code     int
}

func run(cmd *exec.Cmd) outcome {
	var out, err strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &err
	_ = cmd.Run() // the exit code tells
	return outcome{out.String(), err.String(), cmd.ProcessState.ExitCode()}
}

func (o outcome) expect(t *testing.T, code int, complaint string) {
	t.Helper()
	if o.code != code || !strings.Contains(o.err, complaint) {
		t.Errorf("got %+v, want exit %d and %q", o, code, complaint)
	}
}

func dataFile(home *testkit.Home, name string) string { return filepath.Join(home.Dir, "data", name) }

func writeData(t *testing.T, home *testkit.Home, name, content string) {
	t.Helper()
	home.Run("config")
	if err := os.WriteFile(dataFile(home, name), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func with(cmd *exec.Cmd, env ...string) *exec.Cmd {
	cmd.Env = append(cmd.Env, env...)
	return cmd
}

func events(t *testing.T, lines string) (all []api.Event) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var event api.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		all = append(all, event)
	}
	return all
}

func TestAskCallsAToolInTheUsersTimeZone(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Call("c1", "get_current_time", "{}"), scripted.Say("It is noon."))
	home := testkit.NewHome(t, append(llm.Env(), "TZ=Asia/Tokyo")...)
	seen := events(t, home.Run("ask", "--json", "What time is it?"))
	if !slices.ContainsFunc(seen, func(e api.Event) bool { return e.Tool != nil && e.Tool.Name == "get_current_time" }) ||
		!slices.ContainsFunc(seen, func(e api.Event) bool { return e.Type == api.TranscriptFinal && e.Content == "It is noon." }) {
		t.Errorf("events: %+v", seen)
	}
	requests := llm.Requests()
	result := requests[1].Transcript()[2]
	if requests[0].Tools[0].Function.Name != "get_current_time" || !strings.Contains(result, `+09:00","time_zone":"Asia/Tokyo"`) {
		t.Errorf("the model was told %s", result)
	}
}

func TestAskGoesOnWithoutToolsIfTheModelHasNone(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Refuse(400, "m does not support tools"), scripted.Say("Fine."))
	if out := testkit.NewHome(t, llm.Env()...).Run("ask", "Hi"); out != "Fine.\n" || len(llm.Requests()[1].Tools) != 0 {
		t.Errorf("got %q", out)
	}
}

func TestAnAnswerCutByTheTokenLimitSaysSo(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Steps(scripted.Text("First open the"), scripted.Finish("length")))
	run(testkit.NewHome(t, llm.Env()...).Command("ask", "How?")).expect(t, 0, "length limit")
}

func TestAskReadsStandardInputAndPrintsOnlyText(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Steps(scripted.Text("Safe \x1b", "]52;c;x\a\u009b text"), scripted.Finish("stop")))
	home := testkit.NewHome(t, llm.Env()...)
	cmd := home.Command("ask", "Sum", "up")
	cmd.Stdin = strings.NewReader("\ufeffa long\r\nreport")
	if got := run(cmd); got != (outcome{out: "Safe ]52;c;x text\n"}) {
		t.Errorf("got %+v", got)
	}
	if asked := llm.Requests()[0].Transcript(); !slices.Equal(asked, []string{"user: Sum up\n\na long\nreport"}) {
		t.Errorf("asked %q", asked)
	}
	if out := home.Run("ask", "--json", "Hi"); strings.ContainsAny(out, "\x1b\a\u009b") {
		t.Errorf("got %q", out)
	}
}

func TestTheDocumentsReachThePromptAndAnEditTheNextTurn(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Yes."))
	home := testkit.NewHome(t, llm.Env()...)
	home.Run("ask", "Hi")
	writeData(t, home, "ASSISTANT.md", "You are Otto.")
	writeData(t, home, "USER.md", "- Call me Captain")
	writeData(t, home, "MEMORY.md", "- Has a cat")
	home.Run("ask", "Hi")
	before, after := llm.Requests()[0].Messages[0].Content, llm.Requests()[1].Messages[0].Content
	for _, line := range []string{"You are Otto.", "Call me Captain", "Has a cat"} {
		if strings.Contains(before, line) || !strings.Contains(after, line) {
			t.Errorf("%q: the prompt was %q, then %q", line, before, after)
		}
	}
}

func TestEachClientBringsItsOwnSettings(t *testing.T) {
	first, second := scripted.NewLLM(t, scripted.Say("One.")), scripted.NewLLM(t, scripted.Say("Two."))
	home := testkit.NewHome(t, append(first.Env(), "QWEN_AUDIO_LOCAL_LLM_API_KEY=first-key")...)
	serve(t, home)
	other := with(home.Command("ask", "Hi"), append(second.Env(), "QWEN_AUDIO_LOCAL_LLM_API_KEY=", "QWEN_AUDIO_REALTIME_PROVIDER=local", "DASHSCOPE_API_KEY=cloud-key")...)
	if one, two := home.Run("ask", "Hi"), run(other).out; one != "One.\n" || two != "Two.\n" {
		t.Fatalf("got %q and %q", one, two)
	}
	if one, two := first.Requests()[0].Authorization, second.Requests()[0].Authorization; one != "Bearer first-key" || two != "" {
		t.Errorf("the endpoints were sent %q and %q", one, two)
	}
}

func TestFilesArePrivateAndLogsHoldNoSpeechOrSecret(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Marmalade."), scripted.Refuse(401, "bad key hunter2-key for Porridge"))
	home := testkit.NewHome(t, append(llm.Env(), "QWEN_AUDIO_LOCAL_LLM_API_KEY=hunter2-key", "QWEN_AUDIO_LOG_LEVEL=debug")...)
	home.Run("ask", "Porridge?")
	run(home.Command("ask", "Porridge?")).expect(t, 1, "refused the API key")
	err := filepath.WalkDir(dataFile(home, ""), func(path string, entry fs.DirEntry, err error) error {
		if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	})
	log, _ := os.ReadFile(dataFile(home, "logs/gateway.log"))
	if err != nil || !strings.Contains(string(log), "turn.failed") {
		t.Fatalf("%v, log:\n%s", err, log)
	}
	for _, word := range []string{"Porridge", "Marmalade", "hunter2"} {
		if strings.Contains(string(log), word) {
			t.Errorf("%q is in the log:\n%s", word, log)
		}
	}
	if shown := home.Run("config", "show"); strings.Contains(shown, "hunter2") {
		t.Errorf("config show:\n%s", shown)
	}
}

func TestABadSettingIsNamedButBreaksNeitherHelpNorConfig(t *testing.T) {
	home := testkit.NewHome(t)
	writeData(t, home, "config.env", "\nQWEN_AUDIO_REALTIME_PROVIDER=nope\n")
	run(home.Command("ask", "Hi")).expect(t, 1, "QWEN_AUDIO_REALTIME_PROVIDER in "+dataFile(home, "config.env")+" line 2 must be one of")
	if help, path := home.Run("--help"), home.Run("config"); !strings.Contains(help, "models") || path != dataFile(home, "config.env")+"\n" {
		t.Errorf("got %q and %q", help, path)
	}
}

func TestADotenvInTheCurrentDirectoryIsIgnored(t *testing.T) {
	home := testkit.NewHome(t)
	for name, content := range map[string]string{".env": "HOST=planted\n", "go.mod": "module qwenaudio\n"} {
		if err := os.WriteFile(filepath.Join(home.Dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if shown := home.Run("config", "show"); strings.Contains(shown, "planted") {
		t.Error(shown)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	home := testkit.NewHome(t)
	for _, test := range []struct {
		args      string
		code      int
		complaint string
	}{
		{"dance", 2, `no command "dance"`},
		{"gateway dance", 2, `"dance" is not a command`},
		{"ask --loud", 2, "unknown flag"},
		{"ask", 2, "nothing to ask"},
		{"ask Hi --audio a.wav", 2, "either TEXT or --audio"},
		{"ask Hi --url http://example.test", 2, "must use https"},
		{"ask --audio missing.wav", 1, "no such file"},
		{"ask --audio data/USER.md", 1, "WAV"},
		{"ask Hi --out nowhere/a.wav", 1, "no such directory"},
		{"ask Hi", 1, "qwenaudio models pull"},
		{"", 1, "no terminal"},
	} {
		run(home.Command(strings.Fields(test.args)...)).expect(t, test.code, test.complaint)
	}
}
