package tui

import (
	"errors"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

func TestHoldAskAndHearTheAnswer(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.shows("ready", "hold or tap space to talk", "mic closed")
		s.send(reportsReleases, space)
		s.speak(1, 2)
		if got := s.sent(api.InputStart, api.AudioAppend); !slices.Equal(audio.Samples(got[1].Audio), []int16{1, 2}) {
			s.Fatalf("sent %v", got[1].Audio)
		}
		s.receive(api.Event{Type: api.TranscriptDelta, Role: api.User, TurnID: s.turn, Content: "What is thee", Replace: true})
		s.shows("listening", "release to send", "mic open", "What is thee")

		s.wait(time.Second)
		s.send(spaceUp)
		s.sent(api.InputCommit)
		s.receive(heard(s.turn, "What is the time?"))
		s.shows("thinking", "mic warm", "What is the time?", "Type a message")
		s.hides("thee")

		s.receive(api.Event{Type: api.ToolDone, TurnID: s.turn, Tool: &api.ToolCall{Name: "get_current_time", DurationMs: 2}},
			delta(s.turn, "It is **no"), delta(s.turn, "on**."), speech(s.turn, 7, 8), done(s.turn))
		s.shows("▸ get_current_time", "It is noon.", "speaking")
		s.sent(api.PlaybackStarted)

		s.sound(func(status *audio.Status) { status.Finished, status.Playing = status.Playing, "" })
		s.sent(api.PlaybackEnded)
		s.shows("ready")

		s.send(up)
		s.shows("❯ What is the time?")
	})
}

func TestHoldWithoutReleasesIsOneRecording(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(space)
		s.sent(api.InputStart)
		s.wait(660 * time.Millisecond)
		for range 50 {
			s.send(space)
			s.wait(40 * time.Millisecond)
		}
		s.sent()
		s.shows("release to send", "Type a message")
		s.wait(200 * time.Millisecond)
		s.sent(api.InputCommit)
	})
}

func TestTapToTalkWithAFullWidthSpace(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("\u3000")
		s.wait(3 * time.Second)
		s.shows("tap space to send")
		s.write("\u3000")
		s.sent(api.InputStart, api.InputCommit)
		s.shows("Type a message")
	})
}

func TestAFullWidthSpaceNeedsNoReleaseThoughTheTerminalPromisedThem(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases)
		s.write("\u3000")
		s.wait(3 * time.Second)
		s.shows("tap space to send")
		s.write("\u3000")
		s.sent(api.InputStart, api.InputCommit)
	})
}

func TestControlKeyTalksOverADraftAndLeavesItAlone(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases)
		s.write("half a thought")
		s.shows("hold or tap ctrl+r to talk")
		s.send(ctrl('r'))
		s.wait(time.Second)
		s.send(tea.KeyPressMsg{Code: 'r', Text: "r", IsRepeat: true}, tea.KeyReleaseMsg{Code: 'r'})
		s.sent(api.InputStart, api.InputCommit)
		s.shows("❯ half a thought ")
	})
}

func TestTalkKeyCanBeRebound(t *testing.T) {
	converse(t, Options{Keys: "talk=f9", TalkMode: "tap"}, func(s *session) {
		s.shows("Tap f9, ask", "tap f9 to talk", "f9 talk")
		s.send(space)
		s.sent()
		s.send(tea.KeyPressMsg{Code: tea.KeyF9})
		s.sent(api.InputStart)
	})
}

func TestLosingFocusEndsAHold(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases, space)
		s.wait(time.Second)
		s.send(tea.BlurMsg{})
		s.sent(api.InputStart, api.InputCommit)
	})
}

func TestALostReleaseCannotLeaveTheMicrophoneOpen(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases, space)
		s.wait(api.MaxTurnSeconds*time.Second - time.Second)
		s.sent(api.InputStart)
		s.wait(time.Second)
		s.sent(api.InputCommit)
		s.shows("reached 10 minutes")
	})
}

func TestEscDiscardsARecording(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(reportsReleases, space, esc)
		s.speak(1)
		s.send(space, spaceUp)
		s.sent(api.InputStart, api.InputCancel)
		s.shows("ready", "Recording discarded.")
	})
}

func TestInterruptingDropsTheOldAnswersLateSpeech(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		old := s.ask("a story")
		s.receive(delta(old, "Once upon"), speech(old, 1))
		s.send(space)
		if got := s.sent(api.PlaybackStarted, api.PlaybackCancelled, api.InputStart); got[1].PlayedMs != 700 {
			s.Errorf("the receipt says %d ms", got[1].PlayedMs)
		}
		s.receive(speech(old, 2), api.Event{Type: api.ResponseInterrupted, TurnID: old}, done(old), api.Event{Type: api.PlaybackClear})
		s.shows("interrupted", "listening")
		s.send(enter)
		s.receive(speech(old, 3), speech(s.turn, 4))
		s.send(esc)
		s.receive(speech(s.turn, 5))
		s.sent(api.InputCommit, api.PlaybackStarted, api.PlaybackCancelled, api.Interrupt)
		if !slices.Equal(s.devices.played, []int16{1, 4}) {
			s.Errorf("played %v", s.devices.played)
		}
	})
}

func TestSpeechBeforeTheGatewayIsUpIsKept(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.shows("connecting")
		s.send(space)
		s.speak(1)
		s.send(enter)
		s.shows("your turn is waiting")
		s.connect()
		s.sent(api.Connect, api.InputStart, api.AudioAppend, api.InputCommit)
		s.receive(api.Event{Type: api.VoiceConnection, State: api.Connecting})
		s.shows("loading models")
	})
}

func TestALinkThatDropsInMidSentenceLosesNoWord(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(space)
		s.speak(1)
		s.link.close()
		s.wait(time.Second)
		s.speak(2)
		s.shows("connection to the gateway was lost", "listening")
		s.connect()
		s.send(enter)
		s.sent(api.Connect, api.InputStart, api.AudioAppend, api.AudioAppend, api.InputCommit)
		s.shows("Connected again.")

		s.link.close()
		s.wait(time.Second)
		s.shows("reconnecting")
		s.connect()
		s.voiceReady()
		s.sent(api.Connect)
		s.shows("ready")
	})
}

func TestAnUnreachableGatewayKeepsTheDraft(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.answerDial(errors.New("no route"))
		s.submit("hello")
		s.shows("no gateway", "Cannot reach the gateway: no route", "❯ hello")
		s.connect()
		s.send(enter)
		s.sent(api.Connect, api.InputMessage)
	})
}

func TestMicrophoneStates(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.devices.change(func() { s.devices.asleep = true })
		s.send(space)
		s.shows("waking the microphone", "mic waking")
		s.hides("listening")
		s.sound(func(status *audio.Status) { status.Mic, status.Level = audio.MicOpen, 1 })
		s.wait(200 * time.Millisecond)
		s.shows("▁▇▇ listening")
		s.sound(func(status *audio.Status) { status.Input = audio.Condition{Device: "USB", Fault: audio.AllZero} })
		s.shows("mic open, silent", "“USB” gives pure silence")
	})
}

func TestWithNoMicrophoneTypingStillWorks(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.sound(func(status *audio.Status) { status.Input.Fault = audio.NoDevice })
		s.shows("no microphone", "No microphone was found")
		s.send(space)
		s.wait(2 * time.Second)
		s.sent(api.InputStart, api.InputCancel)
		s.ask("hello")
	})
}

func TestTalkKeyTakesTheVoiceFromAnotherClient(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(api.Event{Type: api.VoiceOwnership, State: api.Busy, Holder: &api.Holder{Label: "Desktop"}},
			heard("theirs", "Hello from there"), speech("theirs", 1), answered("theirs", "Hello back"))
		s.shows("Desktop has the voice", "space takes it", "Hello from there", "Hello back")
		s.send(space)
		s.receive(api.Event{Type: api.VoiceDeactivated})
		s.sent(api.InputStart, api.InputCancel)
		s.shows("another window took the voice")
		if len(s.devices.played) > 0 {
			s.Error("another client's answer was played")
		}
	})
}

func TestTheMicrophoneIsLeftToAProgramThatSuspendsIt(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(space)
		s.receive(api.Event{Type: api.InputSuspend, Owner: "Dictation"})
		s.sent(api.InputStart, api.InputCancel)
		s.wait(time.Minute)
		s.send(space)
		s.shows("Dictation has the microphone", "suspended")
		s.receive(api.Event{Type: api.InputResume})
		s.wait(time.Minute)
		s.hides("suspended")
		s.send(space)
		s.sent(api.InputStart)
	})
}

func TestQuietAndMute(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/quiet")
		s.submit("hello")
		if !s.sent(api.Presence, api.InputMessage)[1].Silent {
			s.Error("a spoken answer was asked for")
		}
		s.submit("/m")
		s.send(space)
		s.sent()
		s.shows("quiet · muted", "The microphone is off")
	})
}

func TestNothingRunsAtRest(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.send(space, enter)
		s.sent(api.InputStart, api.InputCommit)
		s.receive(api.Event{Type: api.TranscriptDiscard, TurnID: s.turn, Reason: api.NoSpeech}, done(s.turn))
		s.shows("No speech was heard.")
		s.wait(5 * time.Second)
		s.hides("No speech")
		before := s.updates
		if s.wait(time.Hour); s.updates != before {
			s.Errorf("%d updates in an idle hour", s.updates-before)
		}
	})
}

func TestKeyboardModesSpareTyping(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		check := func(when string, want tea.KeyboardEnhancements) {
			if got := s.view().KeyboardEnhancements; got != want {
				s.Errorf("%s: asked for %+v", when, got)
			}
		}
		check("on an empty draft", tea.KeyboardEnhancements{ReportEventTypes: true})
		s.write("a")
		check("while typing", tea.KeyboardEnhancements{})
		s.send(ctrl('r'))
		check("while recording", tea.KeyboardEnhancements{ReportEventTypes: true, ReportAllKeysAsEscapeCodes: true, ReportAssociatedText: true})
	})
}
