package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
)

func TestSettingsAreChangedFromTheCommandLine(t *testing.T) {
	home := testkit.NewHome(t, "HOST=0.0.0.0")
	writeData(t, home, "config.env", "# Mine\r\n")
	secret := home.Command("config", "set", "DASHSCOPE_API_KEY")
	secret.Stdin = strings.NewReader("sk-hunter2\n")
	run(secret).expect(t, 0, "")
	home.Run("config", "set", "--realtime-model", "qwen3.5-omni-flash-realtime")
	home.Run("config", "set", "ACP_ARGS", "--acp -v")
	run(home.Command("config", "set", "HOST=::1")).expect(t, 0, "HOST is also set in the environment, which wins")
	run(home.Command("config", "set", "DASHSCOPE_APIKEY", "x")).expect(t, 2, "did you mean DASHSCOPE_API_KEY?")
	run(home.Command("config", "set", "--realtime-model", "nope")).expect(t, 2, "not a model that we know")
	home.Run("config", "unset", "HOST")
	want := "# Mine\r\nDASHSCOPE_API_KEY=sk-hunter2\r\nQWEN_AUDIO_REALTIME_MODEL=qwen3.5-omni-flash-realtime\r\nACP_ARGS='--acp -v'\r\n"
	if content, _ := os.ReadFile(dataFile(home, "config.env")); string(content) != want {
		t.Errorf("config.env is %q", content)
	}
	if got := home.Run("config", "get", "ACP_ARGS") + home.Run("config", "get", "DASHSCOPE_API_KEY"); got != "--acp -v\n********\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnAssistantHasItsOwnSettingsAndSharesTheModels(t *testing.T) {
	home := testkit.NewHome(t)
	home.Run("--assistant", "work", "config", "set", "ACP_LABEL", "Work")
	if own, usual := home.Run("config", "get", "ACP_LABEL", "--assistant=work"), home.Run("config", "get", "ACP_LABEL"); own != "Work\n" || usual == own {
		t.Errorf("the label is %q there, and %q here", own, usual)
	}
	if path := home.Run("config", "--assistant", "work"); path != dataFile(home, filepath.Join("assistants", "work", "config.env"))+"\n" {
		t.Errorf("its file is %q", path)
	}
	if home.Run("config", "get", "QWEN_AUDIO_MODEL_DIR") != home.Run("config", "get", "QWEN_AUDIO_MODEL_DIR", "--assistant", "work") {
		t.Error("it has models of its own")
	}
	run(home.Command("--assistant", "../x", "config")).expect(t, 2, "an assistant's name")
}

func TestTheCommandLineHelpsWithSlips(t *testing.T) {
	home := testkit.NewHome(t)
	run(home.Command("confg")).expect(t, 2, "did you mean config?")
	run(home.Command("config", "shw")).expect(t, 2, "did you mean show?")
	run(home.Command("ask", "--jsn")).expect(t, 2, "did you mean --json?")
	run(home.Command("ask", "--backend-permission-mode", "ful", "Hi")).expect(t, 2, "--backend-permission-mode must be one of")
	run(home.Command("completion", "bsh")).expect(t, 2, "did you mean bash?")
	for args, want := range map[string]string{
		"__complete config set QWEN_AUDIO_TALK_MODE t": "tap", "completion bash": "complete", "completion zsh": "compdef", "completion fish": "complete -c",
		"man": `\-\-session ID`, "help models": "pull [SET|MODEL]",
	} {
		if got := home.Run(strings.Fields(args)...); !strings.Contains(got, want) {
			t.Errorf("`%s` printed %.200q", args, got)
		}
	}
}

func TestSetTakesNoOptionForAValueAndSaysWhatItMadeOfOne(t *testing.T) {
	home := testkit.NewHome(t)
	for _, option := range []string{"--help", "-h", "--assistant=work"} {
		run(home.Command("config", "set", "DASHSCOPE_API_KEY", option)).expect(t, 2, "options go before the key")
	}
	run(home.Command("config", "set", "QWEN_AUDIO_MIC_WARM_MS", "99999999")).expect(t, 0, "is set to 600000")
	run(home.Command("config", "set", "AGENT_PROTOCOL", "opencod")).expect(t, 0, `there is no agent called "opencod"`)
}
