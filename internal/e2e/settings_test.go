package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

const firstQuestion = "Where should the voice run?"

func (c *cloud) read(name string) string {
	content, err := os.ReadFile(filepath.Join(c.home.Dir, name))
	c.must(err)
	return string(content)
}

func TestANewcomerGoesFromAnEmptyHomeToAnAnswer(t *testing.T) {
	c := newCloud(t)
	c.write("data/config.env", "")
	for range 2 { // one that is abandoned is offered again
		c.screen = testkit.StartTerminal(t, c.home.Command())
		c.screen.WaitFor(firstQuestion)
		c.screen.Tap(testkit.CtrlC)
		c.screen.Wait()
	}

	// An endpoint is a sign of a chosen voice, so now it has to be asked for.
	c.write("data/config.env", "QWEN_AUDIO_REALTIME_BASE_URL="+c.service.URL+"\n")
	c.screen = testkit.StartTerminal(t, c.home.Command("init"))
	c.screen.WaitFor(firstQuestion)
	c.submit("j")
	c.screen.WaitFor("paste it here")
	c.submit(standin.Key)
	c.screen.WaitFor("The key works")
	c.screen.Tap(testkit.Escape)

	c.screen.WaitFor("Try the microphone")
	testkit.Eventually(t, "key releases", c.screen.ReportsReleases)
	release := c.screen.Hold(testkit.Space)
	c.screen.WaitFor(listening)
	c.card.Say(testkit.Speech(t, "questions/bees.wav"))
	release()
	c.screen.WaitFor("It heard you")
	c.card.Speaker.WaitForSound(0)
	if len(c.service.Frames(appendFrame)) > 0 {
		t.Error("the sound test was sent to the service")
	}
	c.screen.Tap(testkit.Enter)
	testkit.Eventually(t, "the next step", func() bool { return c.screen.Shows("call you?") || c.screen.Shows("coding agent") })
	if c.screen.Shows("coding agent") { // this machine has one
		c.screen.Tap(testkit.Escape)
	}
	c.screen.WaitFor("call you?")
	c.submit("Ann")

	c.screen.WaitFor(ready)
	c.submit("Hello")
	c.screen.WaitFor(standin.DefaultReply)
	if strings.Contains(c.screen.Output(), standin.Key) {
		t.Error("the key was on the screen")
	}
	if user := c.read("data/USER.md"); !strings.Contains(user, "- Call the user Ann") {
		t.Errorf("USER.md is %q", user)
	}
	if said := c.home.Run("init"); !strings.Contains(said, "--force") {
		t.Errorf("a second init said %q", said)
	}
}

func TestAChangedSettingTakesEffectAndARestartKeepsTheConversation(t *testing.T) {
	const ctrlO = testkit.Key(0x0f)
	c := newCloud(t)
	c.home.Run("config", "set", "QWEN_AUDIO_KEYS", "previous_view=ctrl+o")
	c.screen = testkit.StartTerminal(t, c.home.Command())
	c.screen.WaitFor(ready)
	c.submit("Remember the marmalade")
	c.screen.WaitFor(standin.DefaultReply)

	c.screen.Type("half a thought")
	c.screen.Tap(ctrlO)
	c.screen.WaitFor("DASHSCOPE_API_KEY")
	c.submit("/realtime_model")
	c.screen.Tap(testkit.Enter)
	c.screen.WaitFor(otherModel)
	c.submit("jj")
	testkit.Eventually(t, "a connection to the other model", func() bool {
		all := c.service.Connections()
		return all[len(all)-1].URL.Query().Get("model") == otherModel
	})

	c.submit("/\x15log_dir")
	c.screen.Tap(testkit.Enter)
	c.submit("~/other-logs")
	c.screen.WaitFor("Restart now?")
	c.screen.Type("y")
	c.screen.WaitFor("Restarted, with the new settings.")
	c.screen.WaitFor("Remember the marmalade")
	c.screen.WaitFor("half a thought")
	c.screen.WaitFor(ready)
	if c.read("other-logs/gateway.log") == "" {
		t.Error("the gateway does not log in the new place")
	}
}
