package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

func newcomer(t *testing.T, lines string) Options {
	o := homeWith(t, lines)
	o.FirstRun = true
	return o
}

func TestTheFirstRunWritesNothingUntilItsEnd(t *testing.T) {
	converse(t, newcomer(t, ""), func(s *session) {
		s.receive(api.Event{Type: api.VoiceConnection, State: api.Unavailable, Code: api.ModelsMissing})
		s.shows("stay on this machine")
		s.send(down, down)
		s.shows("go to", "dashscope-intl.aliyuncs.com to update")
		s.send(enter)
		s.submit("sk-wrong")
		s.shows("refused the key")
		s.hides("sk-wrong")
		s.send(ctrl('u'), tea.PasteMsg{Content: goodKey + "\n"}, enter)
		s.shows("The key works", "www.so.com")
		s.send(down, down, enter, tea.KeyPressMsg{Code: tea.KeyLeft}, reportsReleases, space)
		s.sound(func(status *audio.Status) { status.Level = 0.7 })
		s.speak(1, 2, 3, 4)
		s.wait(time.Second)
		s.shows("▅▅ listening")
		s.send(spaceUp)
		s.shows("It heard you", "playing")
		s.send(enter)
		s.shows("OpenCode gets each task")
		s.send(enter)
		s.fileIs("")
		s.sent()

		s.submit("Ann")
		s.fileIs("AGENT_PROTOCOL=opencode\nDASHSCOPE_API_KEY=" + goodKey + "\nDASHSCOPE_REGION=ap-southeast-1\nQWEN_AUDIO_INPUT_DEVICE='USB Microphone'\n" +
			"QWEN_AUDIO_REALTIME_PROVIDER=dashscope\nQWEN_AUDIO_WEB_SEARCH_PROVIDER=none\n")
		s.sent(api.Connect)
		if s.shows("You are set up"); s.home.entry != "Call the user Ann" {
			t.Errorf("USER.md got %q", s.home.entry)
		}
	})
}

func TestTheLocalVoiceKeepsMemoryHereAndLeadsToTheModels(t *testing.T) {
	converse(t, newcomer(t, "DASHSCOPE_API_KEY=sk-mine\n"), func(s *session) {
		s.send(up)
		s.shows("the local model reads it")
		s.send(enter, esc, esc, esc, esc)
		s.fileIs("DASHSCOPE_API_KEY=sk-mine\nQWEN_AUDIO_MEMORY_BASE_URL=local\nQWEN_AUDIO_REALTIME_PROVIDER=local\n")
		s.receive(api.Event{Type: api.VoiceConnection, State: api.Unavailable, Code: api.ModelsMissing})
		s.shows("enter download")
	})
}

func TestSkippingTheKeyTakesTheCloudVoiceBack(t *testing.T) {
	converse(t, newcomer(t, ""), func(s *session) {
		s.send(down, enter, esc, esc, esc, esc, esc)
		s.fileIs("")
		s.shows("No key was given")
	})
}

func TestSkippingItAllLeavesItUnfinished(t *testing.T) {
	converse(t, newcomer(t, ""), func(s *session) {
		s.send(enter, shiftTab, esc)
		if s.shows("was skipped"); s.home.finished {
			t.Error("it was marked done")
		}
	})
}
