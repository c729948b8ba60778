package tui

import (
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
)

func dictated(events ...api.Event) []api.Event {
	for i := range events {
		events[i].Dictate = true
	}
	return events
}

// dictate holds the key for a second, and returns the turn that awaits its words.
func (s *session) dictate() string {
	s.Helper()
	s.send(reportsReleases, ctrl('o'))
	s.wait(time.Second)
	s.send(tea.KeyReleaseMsg{Code: 'o', Mod: tea.ModCtrl})
	if sent := s.sent(api.InputStart, api.InputCommit); !sent[0].Dictate {
		s.Fatal("the recording is no dictation")
	}
	return s.turn
}

func (s *session) transcribe(turn, words string) {
	s.receive(dictated(started(turn), heard(turn, words), done(turn))...)
}

func TestDictateEditAndSend(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		turn := s.dictate()
		s.receive(dictated(api.Event{Type: api.TranscriptDelta, Role: api.User, TurnID: turn, Content: "Rename thee", Replace: true})...)
		s.shows("writing it down", "❯ Rename thee")
		s.transcribe(turn, "Rename the\nfunction.")
		s.shows("ready", "❯ Rename the function.")
		s.hides("thee", "you ")

		for range "function." {
			s.send(tea.KeyPressMsg{Code: tea.KeyLeft})
		}
		s.transcribe(s.dictate(), "old")
		s.write("parse ")
		s.send(enter)
		if got := s.sent(api.InputMessage)[0].Text; got != "Rename the old parse function." {
			s.Fatalf("sent %q", got)
		}
	})
}

func TestChineseIsDictatedWithoutSpaces(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.transcribe(s.dictate(), "你好。")
		s.transcribe(s.dictate(), "再见。")
		s.shows("❯ 你好。再见。")
	})
}

func TestNoRepeatSendsADictatedDraft(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("half")
		hold := func(key tea.KeyPressMsg) {
			s.send(key)
			s.wait(500 * time.Millisecond)
			for range 20 {
				s.send(key)
				s.wait(90 * time.Millisecond)
			}
			s.wait(300 * time.Millisecond)
		}
		hold(ctrl('o'))
		s.sent(api.InputStart, api.InputCommit)
		first := s.turn
		hold(enter)
		s.shows("still on their way")
		hold(ctrl('o'))
		s.sent(api.InputStart, api.InputCommit)
		s.transcribe(first, "of a")
		s.transcribe(s.turn, "thought")
		s.sent()
		s.shows("❯ half of a thought")
	})
}

func TestTheDictateCommandRecordsUntilATap(t *testing.T) {
	converse(t, Options{TalkMode: "hold"}, func(s *session) {
		s.submit("/dictate")
		s.send(enter)
		s.wait(3 * time.Second)
		s.sent(api.InputStart)
		s.shows("dictating", "tap ctrl+o to end", "End the dictation with ctrl+o first.")
		s.send(ctrl('o'))
		s.sent(api.InputCommit)
		s.send(esc)
		s.transcribe(s.turn, "too late")
		s.hides("too late")
	})
}

func TestAFailedDictationKeepsTheDraft(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.write("so far")
		turn := s.dictate()
		s.receive(dictated(started(turn), failure(turn, "", "the speech worker ended"), done(turn))...)
		s.shows("❯ so far", "the speech worker ended")
		s.hides("retry")
	})
}
