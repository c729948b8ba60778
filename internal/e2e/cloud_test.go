package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/internal/usage"
)

const (
	appendFrame = "input_audio_buffer.append"
	otherModel  = "qwen-audio-3.0-realtime-flash"
	otherVoice  = "my-cloned-voice"
	ctrlS       = testkit.Key(0x13)
)

// A cloud is a user whose config.env holds only a DashScope key and the stand-in's address.
type cloud struct {
	*testing.T
	service *standin.Server
	card    *testkit.SoundCard
	home    *testkit.Home
	screen  *testkit.Terminal
}

func newCloud(t *testing.T) *cloud {
	service := standin.Start(t, standin.Options{Dialect: standin.Audio, Voices: []string{otherVoice}})
	c := &cloud{T: t, service: service, card: testkit.NewSoundCard(t, cardRate)}
	c.home = testkit.NewHome(t, c.card.Env()...)
	c.write("data/config.env", fmt.Sprintf("DASHSCOPE_API_KEY=%s\nQWEN_AUDIO_REALTIME_BASE_URL=%s\n", standin.Key, c.service.URL))
	return c
}

func (c *cloud) write(name, content string) {
	path := filepath.Join(c.home.Dir, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.must(os.WriteFile(path, []byte(content), 0o600))
}

func (c *cloud) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cloud) submit(text string) {
	c.screen.Type(text)
	c.screen.Tap(testkit.Enter)
}

// ask types a question, waits out its answer, and returns what the model was given.
func (c *cloud) ask(question, answer string) standin.Response {
	c.Helper()
	c.service.Reply(standin.Reply{Text: answer})
	c.submit(question)
	return c.answered(answer)
}

func (c *cloud) answered(answer string) standin.Response {
	c.Helper()
	c.screen.WaitFor(answer)
	c.screen.WaitFor(ready)
	responses := c.service.Responses()
	return responses[len(responses)-1]
}

func (c *cloud) wantKnown(response standin.Response, texts ...string) {
	c.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(response.History, func(item standin.Item) bool { return strings.Contains(item.Text, text) }) {
			c.Errorf("the model was not given %q: %+v", text, response.History)
		}
	}
}

func TestCloudVoiceHearsOnlyTheHeldQuestion(t *testing.T) {
	c := newCloud(t)
	c.service.Hear("What is the capital of France?")
	c.service.Reply(standin.Reply{Text: "It is Paris."})
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	if n := len(c.service.Frames(appendFrame)); n > 0 {
		t.Errorf("%d frames of audio were sent before the key", n)
	}
	if size := len(c.service.Frames("session.update")[0].Data); size >= 7900 {
		t.Errorf("the prompt and tools, paid for at every turn, take %d bytes", size)
	}

	question := testkit.Speech(t, "question.wav")
	release := c.screen.Hold(testkit.Space)
	c.screen.WaitFor(listening)
	c.card.Say(question)
	testkit.Eventually(t, "audio while the key is down", func() bool { return len(c.service.Frames(appendFrame)) > 1 })
	if len(c.service.Committed()) > 0 {
		t.Error("the question was committed while the key was down")
	}
	release()

	c.card.Speaker.WaitForQuiet(c.card.Speaker.WaitForSound(0), 100*time.Millisecond)
	c.screen.WaitFor("What is the capital of France?")
	c.answered("It is Paris.")
	if heard := c.service.Committed(); len(heard) != 1 || audio.Duration(len(heard[0]), testkit.SpeechRate) < time.Second {
		t.Errorf("want the whole question in one commit, got %d commits", len(heard))
	}

	c.screen.WaitFor("mic warm")
	c.card.Say(question)
	c.wantKnown(c.ask("And of Japan?", "It is Tokyo."), "capital of France")
	if frames := c.service.Frames(appendFrame, "input_audio_buffer.commit"); frames[len(frames)-1].Type == appendFrame {
		t.Error("the warm microphone was sent after the turn")
	}
	c.submit("/mute")
	c.screen.WaitFor("mic closed")

	var totals []usage.Total
	c.must(json.Unmarshal([]byte(c.home.Run("usage", "--json")), &totals))
	calls := 0
	for _, total := range totals {
		calls += total.Calls
	}
	if calls != 2 {
		t.Errorf("want two calls, got %+v", totals)
	}
}

func TestCloudConversationOutlastsSwitchesAndACrash(t *testing.T) {
	c := newCloud(t)
	c.write("budget.txt", "ten coins")
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	c.wantKnown(c.ask("Keep @budget.txt in mind", "It is noted."), `"budget.txt"`)
	c.screen.WaitFor("+ budget.txt")

	c.submit("/model " + otherModel)
	c.screen.WaitFor("Now using " + otherModel)
	c.submit("/voice " + otherVoice)
	c.screen.WaitFor("Now using " + otherModel + " · " + otherVoice)
	wantSwitched := func(response standin.Response, known ...string) {
		t.Helper()
		if c.wantKnown(response, known...); response.Model != otherModel || response.Voice != otherVoice {
			t.Errorf("answered by %s as %s", response.Model, response.Voice)
		}
	}
	wantSwitched(c.ask("Still there?", "With a new voice."), "in mind", "It is noted.")

	var lease struct{ PID int }
	content, err := os.ReadFile(filepath.Join(c.home.Dir, "data", "gateway.lock"))
	c.must(err)
	if c.must(json.Unmarshal(content, &lease)); lease.PID <= 1 {
		t.Fatalf("no gateway in %s", content)
	}
	c.must(syscall.Kill(lease.PID, syscall.SIGKILL))
	c.screen.WaitFor("Connected again")
	wantSwitched(c.ask("And now?", "Nothing was lost."), "budget.txt", "Still there?", "With a new voice.")
}

func TestCloudFaultsSayWhatToDoAndPass(t *testing.T) {
	c := newCloud(t)
	c.service.Refuse(1, standin.BadKey)
	c.screen = testkit.StartTmux(t, c.home.Command())
	c.screen.WaitFor("refused by dashscope")
	c.screen.WaitFor("check DASHSCOPE_API_KEY")
	if n := len(c.service.Connections()); n != 1 {
		t.Errorf("a refused key was tried %d times", n)
	}
	c.ask("Is the key good now?", "It works.")

	c.service.Reply(standin.Reply{Text: "Once upon a time there was", DropAt: standin.MidAudio}, standin.Reply{Text: "The whole story."})
	c.submit("Tell me a story")
	c.screen.WaitFor("broke off")
	c.screen.WaitFor("ctrl+s retry")
	c.screen.Tap(ctrlS)
	c.wantKnown(c.answered("The whole story."), "It works.", "Tell me a story")
}
