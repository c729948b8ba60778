package tui

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/models"
)

var modelsMissing = api.Event{Type: api.VoiceConnection, State: api.Unavailable, Code: api.ModelsMissing}

// firstRun runs story with the sets on offer.
func firstRun(t *testing.T, story func(*session)) {
	launch(t, Options{}, func(s *session) {
		s.connect()
		s.link.take()
		s.receive(modelsMissing)
		story(s)
	})
}

// pulling returns the pull that must have just begun.
func (s *session) pulling(set string) *fakePull {
	s.Helper()
	select {
	case pull := <-s.store.pulls:
		if pull.set != set {
			s.Fatalf("pulling %s, want %s", pull.set, set)
		}
		return pull
	default:
		s.Fatalf("nothing is being pulled:\n%s", s.screen())
		return nil
	}
}

func (p *fakePull) report(progress models.Progress) {
	p.Progress(progress)
	synctest.Wait()
}

func (p *fakePull) finish(result models.Result, err error) {
	p.result = result
	p.end <- err
	synctest.Wait()
}

func (s *session) uses(set string) {
	s.Helper()
	if got := s.sent(api.Connect)[0].Settings["set"]; got != set {
		s.Errorf("connected with %q, want %s", got, set)
	}
}

func (s *session) decide(answer string) {
	s.wait(time.Second)
	s.write(answer)
}

var halfway = models.Progress{Stage: models.Downloading, Item: "large-llm", Done: 1750e6, Total: 3500e6, Remaining: 95 * time.Second}

func TestFirstRunDownloadsTheRecommendedSet(t *testing.T) {
	firstRun(t, func(s *session) {
		s.shows("▸ standard", "recommended", "3.5 GB to get", "large-llm", "Apache-2.0")
		s.send(enter)
		pull := s.pulling("standard")
		pull.report(halfway)
		s.shows("downloading large-llm", "50%", "1:35 left")

		var agreed bool
		go func() { agreed = pull.Confirm("Install espeak-ng with brew?") }()
		synctest.Wait()
		s.shows("Install espeak-ng with brew?")
		if s.decide("y"); !agreed {
			s.Error("the store was not told yes")
		}
		pull.finish(models.Result{Notes: []string{"Silero could not be fetched."}}, nil)
		s.uses("standard")
		s.shows("The set standard is ready.", "Silero could not be fetched.")
		s.voiceReady()
		s.shows("Hold space, ask something")
	})
}

func TestTheOfferCannotStealAKeystroke(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.connect()
		s.write("hello")
		s.receive(modelsMissing)
		if s.send(enter); len(s.store.pulls) > 0 {
			s.Fatal("an Enter that was meant for the draft began a download")
		}
		s.send(esc)
		s.shows("❯ hello", "no models yet")
	})
}

func TestAStallOffersTheMirror(t *testing.T) {
	firstRun(t, func(s *session) {
		s.send(enter)
		first := s.pulling("standard")
		first.report(models.Progress{Stalled: true})
		s.shows(models.MirrorHost)
		first.report(halfway)
		s.hides(models.MirrorHost)
		first.report(models.Progress{Stalled: true})
		s.decide("y")
		if second := s.pulling("standard"); first.Mirror || first.ctx.Err() == nil || !second.Mirror {
			s.Error("want the first pull cancelled, and only the second from the mirror")
		}
	})
}

func TestAFailureSaysWhyAndOffersTheNextSet(t *testing.T) {
	firstRun(t, func(s *session) {
		s.send(enter)
		s.pulling("standard").finish(models.Result{}, errors.New("the disk is full"))
		s.shows("Could not get standard: the disk is full", "▸ small")
		s.wait(time.Second)
		s.send(enter)
		s.pulling("small")
	})
}

func TestASlowSetOffersASmallerOne(t *testing.T) {
	slow := models.Result{Slow: true, FirstToken: 2400 * time.Millisecond}
	firstRun(t, func(s *session) {
		s.send(enter)
		s.pulling("standard").finish(slow, nil)
		s.shows("standard takes 2.4 s", "smaller set small?")
		s.decide("y")
		s.pulling("small").finish(slow, nil)
		s.decide("n")
		s.uses("small")
	})
}

func TestADownloadCanBeCancelled(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/models")
		s.send(down, down, enter)
		pull := s.pulling("tiny")
		if s.send(esc); pull.ctx.Err() == nil {
			s.Error("the pull goes on")
		}
		s.shows("Stopped.", "▸ tiny")
		s.send(esc)
		s.sent()
		s.shows("Type a message")
	})
}

func TestAnEndpointAnswersTypingWithoutSpeechModels(t *testing.T) {
	hello := api.Hello{World: api.World{Settings: map[string]string{"QWEN_AUDIO_LOCAL_LLM_BASE_URL": "http://127.0.0.1:9/v1"}}}
	converse(t, Options{Hello: hello}, func(s *session) {
		s.receive(modelsMissing)
		turn := s.ask("Hello?")
		s.receive(delta(turn, "Hello."), done(turn))
		s.shows("Hello.", "typing only", "/models gets speech")
		s.send(space)
		s.shows("Choose the voice's models")
	})
}
