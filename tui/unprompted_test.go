package tui

import (
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

func announcement(turn string) api.Event {
	return api.Event{Type: api.TurnStarted, TurnID: turn, Origin: api.FromAnnouncement}
}

func (s *session) played(want ...int16) {
	s.Helper()
	s.devices.mu.Lock()
	defer s.devices.mu.Unlock()
	if !slices.Equal(s.devices.played, want) {
		s.Fatalf("the speaker got %v, want %v", s.devices.played, want)
	}
}

func TestAnAnnouncementPlaysWithReceipts(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(announcement("news"), answered("news", "The tests pass."), speech("news", 1, 2), done("news"))
		s.shows("The tests pass.", "speaking")
		s.sound(func(status *audio.Status) { status.Playing, status.Finished = "", "for news" })
		s.sent(api.PlaybackStarted, api.PlaybackEnded)
		s.played(1, 2)
	})
}

func TestEscAndTheTalkKeyStopAnAnnouncement(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(announcement("1"), speech("1", 1))
		s.send(esc)
		s.receive(speech("1", 2), done("1"))
		s.sent(api.PlaybackStarted, api.PlaybackCancelled, api.Interrupt)

		s.receive(announcement("2"))
		s.send(esc)
		s.receive(speech("2", 3), done("2"))
		s.sent(api.Interrupt, api.PlaybackCancelled)

		s.receive(announcement("3"), speech("3", 4))
		s.send(space)
		s.receive(speech("3", 5), done("3"))
		s.sent(api.PlaybackStarted, api.PlaybackCancelled, api.InputStart)
		s.shows("listening")
		s.played(1, 4)
	})
}

func TestAnAnnouncementThatCrossesOurTurnIsDeclined(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		turn := s.ask("hello")
		s.receive(announcement("1"), speech("1", 1), speech("1", 2), done("1"), started(turn), speech(turn, 3), done(turn))
		if declined := s.sent(api.PlaybackCancelled, api.PlaybackStarted)[0]; declined.ResponseID != "for 1" {
			s.Errorf("declined %q", declined.ResponseID)
		}
		s.send(space)
		s.sent(api.PlaybackCancelled, api.InputStart)
		s.receive(started(s.turn), announcement("2"), speech("2", 4), done("2"))
		s.sent(api.PlaybackCancelled)
		s.shows("listening")
		s.played(3)
	})
}

func TestAQuestionFollowsATurnThatWaitsForApproval(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		turn := s.ask("delete the file")
		s.receive(started(turn), done(turn), api.Event{Type: api.TurnStarted, TurnID: "may I", Origin: api.FromPermission}, speech("may I", 7))
		s.played(7)
		s.shows("speaking")
	})
}

func TestQuietReachesTheGatewayOnEveryLink(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/quiet")
		s.receive(announcement("1"), speech("1", 1), done("1"))
		first := s.sent(api.Presence, api.PlaybackCancelled)[0]
		s.link.close()
		s.connect()
		again := s.sent(api.Connect, api.Presence)[1]
		s.submit("/quiet")
		if undone := s.sent(api.Presence)[0]; !first.Silent || !again.Silent || undone.Silent {
			s.Errorf("silent: %v, then %v, then %v", first.Silent, again.Silent, undone.Silent)
		}
		s.played()
	})
}

func TestPresenceIsThrottled(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.wait(time.Minute)
		s.root.talk.Present()
		s.root.talk.Present()
		s.sent(api.Presence)
	})
}
