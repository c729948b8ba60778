package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

func overheard(events ...api.Event) []api.Event {
	for i := range events {
		events[i].HandsFree = true
	}
	return events
}

func TestHandsFreeOpensTheMicrophoneAndMuteClosesIt(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(ctrl('t'))
		s.sent(api.Unmute, api.HandsFreeOn)
		s.shows("hands-free", "mic open")

		s.receive(overheard(started("a"), heard("a", "Remind me to"))...)
		s.receive(api.Event{Type: api.TranscriptDelta, Role: api.Assistant, TurnID: "a", Content: "To what?"}, done("a"))
		s.shows("Remind me to", "To what?")
		s.receive(overheard(api.Event{Type: api.TranscriptDiscard, TurnID: "a", Reason: api.Reopened}, started("b"))...)
		s.shows("listening")
		s.hides("Remind me to", "To what?")
		s.receive(overheard(api.Event{Type: api.TranscriptDiscard, TurnID: "b", Reason: api.NoSpeech}, done("b"))...)

		s.devices.change(func() { s.devices.status.EchoUncontrolled = true })
		s.wait(time.Millisecond)
		s.shows("half duplex", "hears too much of the speaker")

		s.write("/mute")
		s.send(enter)
		s.sent(api.HandsFreeOff)
		s.shows("mic closed")
	})
}

func TestTheTalkKeyWakesIt(t *testing.T) {
	converse(t, Options{AudioMode: "auto"}, func(s *session) {
		s.link.take()
		s.receive(api.Event{Type: api.HandsFreeState, State: api.Sleeping})
		s.shows("asleep", "press space to wake")
		if s.sent(api.HandsFreeOff); s.devices.Status().Mic != audio.MicClosed {
			s.Error("with no wake phrase, the microphone is open for nothing")
		}
		s.send(tea.KeyPressMsg{Code: tea.KeySpace, Text: " "})
		s.sent(api.Wake, api.Unmute, api.HandsFreeOn)
		s.shows("hands-free", "mic open")
	})
}
