package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/scripted"
)

// An editor is a user who works in one tmux window, with the screen open in another, and the shipped bindings.
type editor struct {
	*testing.T
	*testkit.Terminal
	home   *testkit.Home
	socket string
}

func newEditor(t *testing.T, home *testkit.Home, program ...string) *editor {
	e := &editor{T: t, home: home, socket: filepath.Join(home.Dir, "tmux")}
	e.Terminal = testkit.StartTmuxAt(t, e.socket, home.Command())
	e.WaitFor(ready)
	bindings := filepath.Join(home.Dir, "bindings")
	if err := os.WriteFile(bindings, []byte(home.Run("talk", "--bindings", "tmux")), 0o600); err != nil {
		t.Fatal(err)
	}
	e.tmux("source-file", bindings)
	e.tmux(append([]string{"new-window", "-c", home.Dir}, program...)...)
	return e
}

func (e *editor) tmux(args ...string) string {
	e.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-S", e.socket}, args...)...).CombinedOutput()
	if err != nil {
		e.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// speak says the usual question between two presses of a binding, and waits for the sign to go.
func (e *editor) speak(card *testkit.SoundCard, key, sign string) {
	e.Helper()
	e.Type("\x02" + key)
	e.WaitFor(sign)
	card.Say(testkit.Speech(e.T, "question.wav"))
	e.Type("\x02" + key)
	testkit.Eventually(e.T, "the sign to go", func() bool { return e.tmux("show-options", "-gv", "@qwenaudio") == "" })
}

func TestTalkAndDictateWithoutLeavingTheEditor(t *testing.T) {
	llm := scripted.NewLLM(t, scripted.Say("Paris."))
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env(), llm.Env(), []string{"QWEN_AUDIO_LOCAL_FIRST_STAGE=never"})
	e := newEditor(t, home, "sh", "-c", "echo 'main.go:7: undefined: frob'; read -r line; echo ENTERED; read -r line")
	e.WaitFor("undefined: frob")

	e.speak(card, "V", "● dictating")
	e.WaitFor("What is the capital of France")
	if asked := llm.Requests(); len(asked) > 0 || e.Shows("ENTERED") {
		t.Errorf("dictation did more than type: %d requests\n%s", len(asked), e.Screen())
	}

	e.speak(card, "a", "● listening, with @pane")
	e.tmux("last-window")
	e.WaitFor("+ pane.txt")
	e.WaitFor("Paris.")
	asked := llm.Requests()
	if got := asked[len(asked)-1].Transcript(); len(got) != 1 || !strings.Contains(got[0], "\n> main.go:7: undefined: frob") {
		t.Errorf("the model was given %q", got)
	}
}

func TestDictatedTextStaysText(t *testing.T) {
	c := newCloud(t)
	c.service.Hear("-t Enter C-c ; kill-server #(touch ran)\r\n\x1b[201~\x03 end;")
	e := newEditor(t, c.home, "sh", "-c", "stty raw; echo raw; cat >typed")
	e.WaitFor("raw")
	e.speak(c.card, "V", "● dictating")
	testkit.Eventually(t, "the words, and nothing else", func() bool {
		typed, _ := os.ReadFile(filepath.Join(c.home.Dir, "typed"))
		return string(typed) == "-t Enter C-c ; kill-server #(touch ran) [201~ end; "
	})

	e.tmux("set-buffer", "copied in tmux", ";", "last-window")
	e.Type("Explain @clipboard")
	e.WaitFor("│ copied in tmux")
	c.screen = e.Terminal
	c.wantKnown(c.ask("", "It is explained."), "> copied in tmux")
}

func TestAHotkeyFindsTheScreenAndKeepsAgentsOut(t *testing.T) {
	c := newCloud(t)
	fails := func(cmd *exec.Cmd, start func(*exec.Cmd) error, want string) {
		t.Helper()
		var complaint strings.Builder
		cmd.Stderr = &complaint
		if failed, ok := errors.AsType[*exec.ExitError](start(cmd)); !ok || failed.ExitCode() != 1 || !strings.Contains(complaint.String(), want) {
			t.Errorf("%q ended with %v: %s", cmd.Args, failed, &complaint)
		}
	}
	fails(c.home.Command("talk", "--toggle", "--json"), (*exec.Cmd).Run, "no screen is open")

	first := testkit.StartTerminal(t, c.home.Command())
	first.WaitFor(ready)
	second := testkit.StartTerminal(t, c.home.Command())
	second.WaitFor("has the voice")
	if got := c.home.Run("talk", "--start", "--json"); got != `{"state":"listening"}`+"\n" {
		t.Errorf("got %s", got)
	}
	first.WaitFor(listening)
	fails(c.home.Command("talk", "--stop", "--json"), func(cmd *exec.Cmd) error {
		agent, err := proc.StartMarked(cmd)
		c.must(err)
		return agent.Wait()
	}, "an agent started")
	c.home.Run("talk", "--cancel", "--json")
	first.WaitFor("Recording discarded")
}
