package realtime_test

import (
	"slices"
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/standin"
)

// lastHeard waits for the service to answer so much speech.
func (s scene) lastHeard(atLeast time.Duration) {
	s.Helper()
	s.until("all of the speech in one item", func() bool {
		return slices.ContainsFunc(s.server.Responses(), func(r standin.Response) bool {
			return slices.ContainsFunc(r.History, func(item standin.Item) bool { return item.Audio >= atLeast })
		})
	})
}

func TestABurstWithPausesToThinkIsOneTurn(t *testing.T) {
	words := testkit.Speech(t, "question.wav")
	length := audio.Duration(len(words), api.InputRate)
	inWorlds(t, all, extremesAnd(standin.LockedTurnMode), func(s scene) {
		s.stream(slices.Concat(words, quiet(time.Second), words, quiet(1500*time.Millisecond), words, quiet(3*time.Second)))
		s.until("a second turn", func() bool { return len(s.sent(api.TurnStarted, "")) > 1 })
		s.turnID = s.sent(api.TurnStarted, "")[1].TurnID
		s.answered(s.outcome(), standin.DefaultReply)
		s.lastHeard(3 * length)
	}, continuous)
}

func TestABurstOfTwoQuestionsLosesNeither(t *testing.T) {
	words := testkit.Speech(t, "question.wav")
	inWorlds(t, all, extremes, func(s scene) {
		s.stream(slices.Concat(words, quiet(3*time.Second), words, words, quiet(3*time.Second)))
		s.lastHeard(audio.Duration(2*len(words), api.InputRate))
		s.until("a turn each", func() bool { return len(s.sent(api.TurnDone, "")) == 2 })
		equal(s.T, "failures", len(s.sent(api.Error, "")), 0)
	}, continuous)
}

func TestATurnThatKeepsResumingWaitsOutItsPauses(t *testing.T) {
	words := testkit.Speech(t, "question.wav")
	inWorlds(t, all, extremesAnd(standin.LockedTurnMode), func(s scene) {
		// A microphone that stopped sending would make the turn final, if the machine were slow to answer.
		sentWhileLive := func(kind api.Type) int {
			s.do(api.Event{Type: api.AudioAppend})
			return len(s.sent(kind, ""))
		}
		for turns := range 3 {
			s.until("the answer", func() bool { return sentWhileLive(api.TurnDone) == turns })
			s.stream(slices.Concat(words, quiet(time.Second)))
		}
		s.until("the last turn", func() bool { return sentWhileLive(api.TurnStarted) == 3 })
		s.stream(slices.Concat(words, quiet(3*time.Second)))
		s.lastHeard(audio.Duration(4*len(words), api.InputRate))
		equal(s.T, "responses", len(s.server.Responses()), 3)
	}, continuous)
}
