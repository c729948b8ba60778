package realtime_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/session/tools"
)

const story = "alpha bravo charl delta echos foxes golfs hotel"

func (s scene) reach(gate *standin.Gate) {
	s.Helper()
	s.until("the reply to get there", func() bool {
		select {
		case <-gate.Reached():
			return true
		default:
			return false
		}
	})
}

func TestHistoryHoldsWhatWasHeard(t *testing.T) {
	inWorlds(t, all, extremesAnd(standin.LateTranscript, standin.TruncateTrims), func(s scene) {
		s.server.Reply(standin.Reply{Text: story, Length: 800 * time.Millisecond})
		s.answered(s.say(speech(time.Second)), story)
		s.cutOff(300 * time.Millisecond)

		s.answered(s.say(speech(time.Second)), standin.DefaultReply)
		contains(s.T, given(s.server), "alpha bravo")
		lacks(s.T, given(s.server), "echos", "hotel")
		if s.dialect == standin.Audio || s.dialect == standin.OpenAI {
			equal(s.T, "connections", len(s.server.Connections()), 1)
		}
	})
}

func TestInterruptionInMidAnswer(t *testing.T) {
	inWorlds(t, all, extremesAnd(standin.AudioAfterCancel, standin.LateTranscript), func(s scene) {
		gate, next := standin.NewGate(standin.MidAudio), slices.Repeat([]int16{7}, 2400)
		s.server.Hear("Tell a story.")
		s.server.Reply(standin.Reply{Text: story, Length: 1600 * time.Millisecond, Hold: gate}, standin.Reply{Text: "Stopped.", PCM: next})
		s.press()
		s.stream(speech(time.Second))
		s.release()
		s.reach(gate)
		s.until("sound", func() bool { return len(s.sound()) >= api.OutputRate*7/10 })
		s.cutOff(200 * time.Millisecond)

		o := s.say(speech(time.Second))
		s.answered(o, "Stopped.")
		equal(s.T, "the sound is the new answer's alone", slices.Equal(o.sound, next), true)
		lacks(s.T, given(s.server), "charl")
		equal(s.T, "the first reply", s.server.Responses()[0].Status, "cancelled")
		if s.dialect == standin.OpenAI {
			equal(s.T, "calls of the model", len(s.usage()), 2)
		}
	})
}

func TestInterruptionAtAnyPoint(t *testing.T) {
	for name, point := range map[string]standin.Point{
		"before it starts": standin.BeforeCreated, "before sound": standin.BeforeAudio, "in a call": standin.MidArguments, "at its end": standin.BeforeDone,
	} {
		for _, outruns := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				inWorlds(t, all, extremes, func(s scene) {
					gate := standin.NewGate(point)
					call := standin.Call{Name: clockCall.Name, Arguments: `{"zone":"Europe/Paris"}`}
					s.server.Reply(standin.Reply{Text: "Looking.", Calls: []standin.Call{call}, Hold: gate, OutrunsCancel: outruns}, standin.Reply{Text: "Very well."})
					s.begin(api.Event{Type: api.InputMessage, Text: "What time is it?"})
					s.reach(gate)
					s.answered(s.write("Never mind."), "Very well.")
					equal(s.T, "tools run", len(s.sent(api.ToolDone, "")), 0)
					contains(s.T, given(s.server), "What time is it?", "Never mind.")
					lacks(s.T, given(s.server), clockCall.Name)
				})
			})
		}
	}
}

func TestInterruptedToolKeepsItsResult(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		running, finish := make(chan struct{}), make(chan struct{})
		s.client.Tools = offer(tools.Tool{Name: "order", Parameters: json.RawMessage(`{"type":"object"}`), Run: func(context.Context, tools.Call) (any, error) {
			close(running)
			<-finish
			return map[string]string{"order": "placed"}, nil
		}})
		s.server.Reply(standin.Reply{Calls: []standin.Call{{Name: "order"}}})
		s.begin(api.Event{Type: api.InputMessage, Text: "Order tea."})
		<-running
		s.answered(s.write("Are you there?"), standin.DefaultReply)
		contains(s.T, given(s.server), "unfinished")

		close(finish)
		s.until("the result", func() bool { return len(s.sent(api.ToolDone, "")) > 0 })
		s.answered(s.write("Did it work?"), standin.DefaultReply)
		equal(s.T, "results", strings.Count(given(s.server), "placed"), 1)
		lacks(s.T, given(s.server), "unfinished")
	})
}

func TestLateWordsOutliveTheirLink(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.Omni, Quirks: []standin.Quirk{standin.LateTranscript}})
	s.server.Hear("I am Ada.")
	s.answered(s.say(speech(time.Second)), standin.DefaultReply)
	first := s.turnID
	s.cutOff(0)
	s.answered(s.write("Who am I?"), standin.DefaultReply)
	contains(t, s.server.Responses()[1].Instructions, "I am Ada.")
	s.turnID = first
	equal(t, "heard", s.heard(), "I am Ada.")
}

func TestPressingAgainGoesOnWithTheSameQuestion(t *testing.T) {
	gate := standin.NewGate(standin.BeforeAudio)
	s := newScene(t, standin.Options{Dialect: standin.Audio, Quirks: []standin.Quirk{standin.LateTranscript, standin.NoDrafts}})
	s.server.Reply(standin.Reply{Hold: gate})
	s.press()
	s.stream(speech(time.Second))
	s.release()
	s.reach(gate)
	s.answered(s.say(speech(2*time.Second)), standin.DefaultReply)
	history := s.server.Responses()[1].History
	equal(t, "items", len(history), 1)
	equal(t, "audio", history[0].Audio, 3*time.Second)
}
