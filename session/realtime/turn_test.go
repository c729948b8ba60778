package realtime_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit/standin"
	"qwenaudio/memory"
	"qwenaudio/session"
)

const appends = "input_audio_buffer.append"

var clockCall = standin.Call{Name: "get_current_time"}

func TestConversation(t *testing.T) {
	inWorlds(t, all, everyWorld, func(s scene) {
		sound := standin.Tone(100*time.Millisecond, api.OutputRate)
		s.server.Hear("I am Ada. Who are you?", "What time is it?")
		s.server.Reply(
			standin.Reply{Text: "Hello Ada. I am a voice.", PCM: sound},
			standin.Reply{Text: "Paris."},
			standin.Reply{Text: "Let me look.", Calls: []standin.Call{clockCall, clockCall}}, standin.Reply{Text: "It is noon."},
			standin.Reply{Text: "Goodbye."},
		)
		equal(s.T, "audio before a turn", len(s.server.Frames(appends)), 0)

		first := s.say(speech(450 * time.Millisecond))
		s.answered(first, "Hello Ada. I am a voice.")
		equal(s.T, "the sound is whole", slices.Equal(first.sound, sound), true)
		equal(s.T, "heard", s.heard(), "I am Ada. Who are you?")

		s.answered(s.write("The capital of France?"), "Paris.")
		contains(s.T, given(s.server), "The capital of France?")

		s.answered(s.say(speech(450*time.Millisecond)), "Let me look.\n\nIt is noon.")
		equal(s.T, "tools run", len(s.sent(api.ToolDone, s.turnID)), 2)
		equal(s.T, "results given", strings.Count(given(s.server), "iso_utc"), 2)
		equal(s.T, "heard", s.heard(), "What time is it?")

		s.server.CloseIdle()
		s.answered(s.say(speech(450*time.Millisecond)), "Goodbye.")
		contains(s.T, given(s.server), "Be brief.", "I am Ada.", "Hello Ada.", "France", "Paris.", "What time", "Let me look.", "It is noon.")
		equal(s.T, "results replayed", strings.Count(given(s.server), "iso_utc"), 2)
		equal(s.T, "states", s.states(), []string{api.Connecting, api.Connected})
		equal(s.T, "calls of the model", len(s.usage()), 5)
	})
}

func TestOneConnectionServesManyTurns(t *testing.T) {
	inWorlds(t, all, func(worlds []standin.World) []standin.World { return worlds[:1] }, func(s scene) {
		s.answered(s.say(speech(time.Second)), standin.DefaultReply)
		s.locked(func() { s.instructions = "Be verbose." })
		s.begin(api.Event{Type: api.InputMessage, Text: "Quietly, please.", Silent: true})
		s.answered(s.outcome(), standin.DefaultReply)
		equal(s.T, "instructions", s.server.Responses()[1].Instructions, "Be verbose.")
		equal(s.T, "a silent turn paid for audio", s.server.Responses()[1].FirstAudio.IsZero(), true)

		s.client.Tools = offer()
		equal(s.T, "sound is back", len(s.say(speech(time.Second)).sound) > 0, true)
		equal(s.T, "tools", len(s.server.Responses()[2].Tools), 0)
		equal(s.T, "connections", len(s.server.Connections()), 1)

		used := s.usage()[0]
		equal(s.T, "tokens", used.Input+used.Output, standin.InputTextTokens+standin.InputAudioTokens+standin.OutputTextTokens+standin.OutputAudioTokens)
		if s.dialect != standin.SpeechToSpeech {
			equal(s.T, "audio tokens", []int{used.InputAudio, used.OutputAudio}, []int{standin.InputAudioTokens, standin.OutputAudioTokens})
		}
	})
}

func TestAudioStreamsWhileTheKeyIsHeld(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		s.press()
		s.stream(slices.Concat(speech(time.Second), quiet(5*time.Second), speech(time.Second)))
		s.until("audio on the wire", func() bool { return len(s.server.Frames(appends)) >= 70 })
		equal(s.T, "responses before the release", len(s.server.Responses()), 0)
		s.release()
		s.answered(s.outcome(), standin.DefaultReply)
		equal(s.T, "turns", len(s.server.Committed()), 1)
	})
}

func TestSilenceAndTapsCostNothing(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		for _, pcm := range [][]int16{nil, speech(80 * time.Millisecond), quiet(3 * time.Second)} {
			equal(s.T, "discarded", s.say(pcm).discarded, api.NoSpeech)
		}
		equal(s.T, "audio sent", len(s.server.Frames(appends)), 0)
		s.answered(s.say(speech(450*time.Millisecond)), standin.DefaultReply)
		equal(s.T, "connections", len(s.server.Connections()), 1)
	})
}

func TestNoiseIsNotAnswered(t *testing.T) {
	noise := speech(time.Second)
	for i := range noise {
		noise[i] /= 60
	}
	for _, o := range []standin.Options{
		{Dialect: standin.Audio, Quirks: []standin.Quirk{standin.SilenceRefused, standin.AnswersAgain}},
		{Dialect: standin.OpenAI}, {Dialect: standin.SpeechToSpeech},
	} {
		s := newScene(t, o, func(k *talk) { k.voice.Doubt(100 * time.Millisecond) })
		s.answered(s.write("Hello?"), standin.DefaultReply)
		s.server.Reply(standin.Reply{Text: "Eh?", Hold: standin.NewGate(standin.BeforeAudio)})
		equal(t, "discarded", s.say(noise).discarded, api.NoSpeech)
	}
}

func TestDiscardedRecordingLeavesNoTrace(t *testing.T) {
	// Some of the longer one has been committed by the time that it is discarded.
	for length, dialects := range map[time.Duration][]standin.Dialect{time.Second: all, 26 * time.Second: {standin.Audio}} {
		inWorlds(t, dialects, extremes, func(s scene) {
			s.press()
			s.stream(speech(length))
			s.until("audio on the wire", func() bool { return len(s.server.Frames(appends)) >= int(length/(100*time.Millisecond)) })
			s.do(api.Event{Type: api.InputCancel})
			s.answered(s.say(speech(2*time.Second)), standin.DefaultReply)
			responses := s.server.Responses()
			equal(s.T, "responses", len(responses), 1)
			equal(s.T, "items", len(responses[0].History), 1)
			if s.dialect == standin.SpeechToSpeech { // whose turns take in the pause that ends them
				equal(s.T, "connections that it took", s.server.Responses()[0].Conn > 0, true)
			} else {
				equal(s.T, "audio given", responses[0].History[0].Audio, 2*time.Second)
			}
		})
	}
}

func TestLongHoldLosesNothing(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.Audio, Quirks: standin.Worlds(standin.Audio)[1].Quirks})
	s.server.Hear("One.", "Two.", "Three.", "Four.", "Five.")
	s.answered(s.say(speech(2*time.Minute)), standin.DefaultReply)
	equal(t, "it arrived whole", slices.Equal(slices.Concat(s.server.Committed()...), speech(2*time.Minute)), true)
	equal(t, "heard", s.heard(), "One. Two. Three. Four. Five.")
	equal(t, "responses", len(s.server.Responses()), 1)
}

func TestHoldWithSilentEnd(t *testing.T) {
	inWorlds(t, []standin.Dialect{standin.Audio}, extremes, func(s scene) {
		s.answered(s.say(slices.Concat(speech(time.Second), quiet(21*time.Second))), standin.DefaultReply)
		equal(s.T, "heard", s.heard(), standin.DefaultTranscript)
	})
}

func TestHoldLongerThanTheModelKeepsIsAlsoToldInWords(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.Audio})
	s.server.Hear("The code is 4711.")
	s.answered(s.say(slices.Concat(speech(time.Second), quiet(5*time.Minute), speech(time.Second))), standin.DefaultReply)
	contains(t, given(s.server), "transcribed] The code is 4711. "+standin.DefaultTranscript)
}

func TestFailedTranscriptStillAnswers(t *testing.T) {
	inWorlds(t, hosted, extremes, func(s scene) {
		s.server.Hear(standin.Unintelligible)
		o := s.say(speech(time.Second))
		s.answered(o, standin.DefaultReply)
		equal(s.T, "discarded", o.discarded, api.Untranscribed)
	})
}

func TestContinuousAudio(t *testing.T) {
	inWorlds(t, all, extremesAnd(standin.InterruptSwap, standin.LockedTurnMode), func(s scene) {
		for turn, words := range []string{"First question.", "Second question."} {
			s.server.Hear(words)
			s.stream(slices.Concat(speech(time.Second), quiet(time.Second)))
			s.until("a turn", func() bool { return len(s.sent(api.TurnStarted, "")) > turn })
			s.turnID = s.sent(api.TurnStarted, "")[turn].TurnID
			s.answered(s.outcome(), standin.DefaultReply)
			equal(s.T, "heard", s.heard(), words)
		}
		// The turn mode may be locked by now.
		s.answered(s.say(slices.Concat(speech(time.Second), quiet(2*time.Second), speech(time.Second))), standin.DefaultReply)
		contains(s.T, given(s.server), "First question.", "Second question.")
		equal(s.T, "responses", len(s.server.Responses()), 3)
	}, continuous)
}

func TestSpeechThatResumesAtOnceDoesNotHang(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		s.stream(slices.Concat(speech(time.Second), quiet(900*time.Millisecond), speech(time.Second)))
		s.until("a turn", func() bool { return len(s.sent(api.TurnStarted, "")) > 0 })
		s.turnID = s.sent(api.TurnStarted, "")[0].TurnID
		s.answered(s.outcome(), standin.DefaultReply)
	}, continuous)
}

func TestMutedMicrophoneIsNotPaidFor(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.Audio}, continuous)
	s.stream(slices.Concat(quiet(time.Minute), speech(time.Second), quiet(time.Second)))
	s.until("the answer", func() bool { return len(s.sent(api.TurnDone, "")) > 0 })
	equal(t, "most was left out", len(s.server.Frames(appends)) < 250, true)
}

func TestOtherVoicesTurnsAreKept(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		elsewhere := standin.Start(s.T, standin.Options{Dialect: standin.OpenAI})
		elsewhere.Reply(standin.Reply{Calls: []standin.Call{clockCall}}, standin.Reply{Text: "It is noon."})
		s.answered(s.write("I am Ada."), standin.DefaultReply)

		other := s.another(elsewhere.Env())
		other.answered(other.write("What time is it?"), "It is noon.")
		contains(s.T, given(elsewhere), "I am Ada.", standin.DefaultReply, "What time")

		s.answered(s.say(speech(time.Second)), standin.DefaultReply)
		contains(s.T, given(s.server), "I am Ada.", "What time", "get_current_time", "iso_utc", "It is noon.")
	})
}

// An uncompacted voice tells of no limit to its history.
type uncompacted struct{ session.Voice }

func (v uncompacted) Ready(ctx context.Context, next session.Turn) (session.Description, error) {
	_, err := v.Voice.Ready(ctx, next)
	return session.Description{}, err
}

func TestReplayIsBounded(t *testing.T) {
	options := standin.Options{Dialect: standin.Audio, Quirks: []standin.Quirk{standin.SmallFrames}}
	s := newScene(t, options, func(k *talk) { k.client.Voice = uncompacted{k.voice} })
	for i := range 25 {
		s.answered(s.write(fmt.Sprintf("Question %d.", i)), standin.DefaultReply)
	}
	s.server.Drop()
	long := strings.Repeat("😀", api.MaxTextRunes)
	s.answered(s.write(long), standin.DefaultReply)
	equal(t, "characters given", strings.Count(given(s.server), "😀"), api.MaxTextRunes)
	var frames []byte
	for _, frame := range s.server.Frames() {
		if frame.Conn == 1 {
			frames = append(frames, frame.Data...)
		}
	}
	contains(t, string(frames), "Question 5.", "Question 24.")
	lacks(t, string(frames), "Question 4.")

	s.server.Drop()
	s.answered(s.write("And now?"), standin.DefaultReply)
	equal(t, "the replay is small", len(given(s.server)) < 20<<10, true)
}

func TestModelThatOnlyCallsIsStopped(t *testing.T) {
	s := newScene(t, standin.Options{Dialect: standin.OpenAI})
	s.server.Reply(slices.Repeat([]standin.Reply{{Calls: []standin.Call{clockCall}}}, 100)...)
	s.failed(s.write("Loop."), "", "kept calling")
	equal(t, "responses", len(s.server.Responses()), 16)
}

func TestFirstUpdateIsSmall(t *testing.T) {
	for _, dialect := range all {
		s := newScene(t, standin.Options{Dialect: dialect}, func(k *talk) { k.instructions = session.Instructions(memory.Documents{}) })
		s.until("the update", func() bool { return len(s.server.Frames("session.update")) > 0 })
		update := s.server.Frames("session.update")[0].Data
		contains(t, string(update), "get_current_time")
		if len(update) >= 7900 {
			t.Errorf("%s: the first session.update has %d bytes", dialect, len(update))
		}
	}
}

func TestDictationIsHeardAndForgotten(t *testing.T) {
	inWorlds(t, all, extremes, func(s scene) {
		s.server.Hear("Only a draft.")
		s.do(api.Event{Type: api.InputStart, TurnID: "draft", Dictate: true, Silent: true})
		s.stream(speech(time.Second))
		s.do(api.Event{Type: api.InputCommit})
		s.until("its end", func() bool { return len(s.sent(api.TurnDone, "draft")) > 0 })
		if words := s.sent(api.TranscriptFinal, "draft"); len(words) != 1 || words[0].Content != "Only a draft." {
			s.Fatalf("got %+v, and %+v", words, s.sent(api.Error, ""))
		}
		s.answered(s.write("Hello."), standin.DefaultReply)
		equal(s.T, "the model knows the draft", strings.Contains(given(s.server), "draft"), false)
	})
}
