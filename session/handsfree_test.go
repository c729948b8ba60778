package session

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/testkit"
	"qwenaudio/session/tools"
)

// A talker is a hands-free user. Whatever they say sounds the same, and the recogniser hears what the test gives it.
type talker struct {
	*user
	speech []int16
	heard  string
	deaf   error
	clips  atomic.Int32 // that the recogniser was given
}

func talkHandsFree(t *testing.T, story func(k *talker)) {
	speech := testkit.Speech(t, "question.wav")
	talk(t, func(u *user) {
		k := &talker{user: u, speech: speech}
		u.client.SleepAfter, u.client.WakePhrases = time.Minute, []string{"Hey Qwen"}
		u.client.Recognise = func(_ context.Context, pcm []int16, _ []string) (string, error) {
			k.clips.Add(int32(min(len(pcm), 1)))
			return k.heard, k.deaf
		}
		u.send(api.Event{Type: api.HandsFreeOn})
		synctest.Wait()
		story(k)
	})
}

func (k *talker) stream(pcm []int16) {
	for chunk := range slices.Chunk(pcm, api.InputRate/50) {
		time.Sleep(length(len(chunk)))
		k.send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(chunk)})
		synctest.Wait()
	}
}

func (k *talker) pause(d time.Duration) { k.stream(make([]int16, audio.Count(d, api.InputRate))) }

func (k *talker) say(words string) {
	k.heard = words
	k.stream(k.speech)
	k.pause(300 * time.Millisecond)
}

// ask has the voice end a turn 600 ms after its words.
func (k *talker) ask(words string) Turn {
	k.say(words)
	k.pause(300 * time.Millisecond)
	turn := <-k.voice.turns
	turn.SpeechBegan()
	turn.SpeechEnded(0)
	turn.Heard(words)
	return turn
}

// answerAloud leaves the answer playing, and its turn final.
func (k *talker) answerAloud(turn Turn, answer string) {
	turn.Write(answer)
	turn.Speak(make([]int16, 10*api.OutputRate))
	k.finish(nil)
	k.send(api.Event{Type: api.PlaybackStarted, ResponseID: "resp_" + turn.ID})
	k.pause(3 * time.Second)
	k.events()
}

func (k *talker) expectNoTurn() {
	k.Helper()
	if synctest.Wait(); len(k.voice.turns) > 0 {
		k.Fatal("the voice was given a turn")
	}
}

func received(turn Turn) (pcm []int16) {
	for synctest.Wait(); len(turn.Audio) > 0; synctest.Wait() {
		pcm = append(pcm, <-turn.Audio...)
	}
	return pcm
}

func loudness(pcm []int16) (sum int) {
	for _, sample := range pcm {
		sum += int(sample) * int(sample)
	}
	return sum
}

func (k *talker) expectSpeech(turn Turn, times int) []int16 {
	k.Helper()
	pcm := received(turn)
	if got := float64(loudness(pcm)) / float64(loudness(k.speech)); got < float64(times)-0.001 || got > float64(times) {
		k.Errorf("the turn has the speech %.3f times, not %d", got, times)
	}
	return pcm
}

func TestSpeechAfterAPauseToThinkReopensTheTurn(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		first := k.ask("Remind me to")
		first.Write("To what?")
		k.finish(nil)
		k.pause(1300 * time.Millisecond)
		k.events()

		k.say("call Mum")
		k.expect("transcript.discard reopened", "turn.started", "voice.state listening")
		second := <-k.voice.turns
		if pcm := k.expectSpeech(second, 2); length(len(pcm)-2*len(k.speech)) > time.Second {
			k.Error("the pause is still there, and would end the turn again")
		}
		if len(second.History) > 0 {
			k.Errorf("the model is told of %v", second.History)
		}
		second.Heard("Remind me to call Mum")
		k.finish(nil)
		k.pause(3 * time.Second)
		if stored, _ := os.ReadFile(k.session.journal.path); strings.Count(string(stored), "Remind") != 1 || strings.Contains(string(stored), "To what") {
			k.Errorf("stored %s", stored)
		}
	})
}

func TestAToolWaitsUntilTheTurnIsFinal(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		ran := make(chan string, 2)
		k.tools = tools.Set{{Name: "add", Run: func(ctx context.Context, call tools.Call) (any, error) {
			ran <- call.Words(ctx)
			return "ok", nil
		}}}
		ctx, cancel := context.WithCancel(k.Context())
		defer cancel()
		go k.ask("Add milk").Call(ctx, []Call{{ID: "1", Name: "add"}})
		k.pause(1300 * time.Millisecond)
		go k.ask("Add milk and eggs").Call(ctx, []Call{{ID: "2", Name: "add"}})
		if k.pause(1300 * time.Millisecond); len(ran) > 0 {
			k.Fatalf("ran for %q", <-ran)
		}
		// The microphone stops sending, which is silence too.
		time.Sleep(3 * time.Second)
		if synctest.Wait(); len(ran) != 1 || <-ran != "Add milk and eggs" {
			k.Error("it did not run once, for the whole request")
		}
	})
}

func TestSpeechBeyondWhereTheVoiceEndedIsNotLost(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.send(api.Event{Type: api.AudioAppend, Audio: audio.Bytes(slices.Concat(k.speech, make([]int16, 4*api.InputRate), k.speech))})
		first := <-k.voice.turns
		k.heard = "And Spain?"
		first.SpeechEnded(length(len(k.speech)) + 600*time.Millisecond)
		first.Heard("What is the capital of France?")
		k.pause(time.Second)
		second := <-k.voice.turns
		if k.expectSpeech(second, 1); len(second.History) != 1 {
			k.Errorf("the history is %v", second.History)
		}
	})
}

func TestSpeakingOverAnAnswerStopsItAndIsTheNextTurn(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.answerAloud(k.ask("Tell me a story"), "Once upon a time there was a fox.")
		for _, idle := range []string{"Mm-hmm.", "", "a time there was a"} {
			k.say(idle)
			k.pause(time.Second)
			if seen := slices.Compact(k.events()); seen[0] != "playback.duck" || seen[len(seen)-1] != "playback.resume" {
				k.Errorf("%q brought %q", idle, seen)
			}
			k.expectNoTurn()
		}
		k.say("No, a shorter one")
		k.expect("playback.duck", "playback.clear user_interruption", "turn.started", "playback.resume", "voice.state listening")
		next := <-k.voice.turns
		k.expectSpeech(next, 1)
		if story := next.History[0]; !story.Interrupted || story.HeardMs < 3000 {
			k.Errorf("the model is told %+v", story)
		}
	})
}

func TestTheWordBeforeABreathIsPartOfTheInterruption(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.answerAloud(k.ask("Tell me a story"), "Once upon a time.")
		k.say("Okay,")
		k.say("that will do")
		k.expectSpeech(<-k.voice.turns, 2)
	})
}

func TestNodsDoNotKeepATurnOpen(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		story := k.ask("Tell me a story")
		story.Speak(make([]int16, 10*api.OutputRate))
		k.finish(nil)
		k.send(api.Event{Type: api.PlaybackStarted, ResponseID: "resp_" + story.ID})
		k.say("Mm-hmm.")
		k.pause(time.Second)
		k.say("Stop")
		k.expectSpeech(<-k.voice.turns, 1)
	})
}

func TestSpeechOverTheEndOfAnAnswerDidNotFollowIt(t *testing.T) {
	for words, isTurn := range map[string]bool{"Yes.": false, "Yes, do it.": true} {
		talkHandsFree(t, func(k *talker) {
			question := k.ask("Clear the list")
			k.answerAloud(question, "Clear all nine items?")
			k.heard = ""
			k.stream(k.speech)
			k.send(api.Event{Type: api.PlaybackEnded, ResponseID: "resp_" + question.ID})
			synctest.Wait()
			k.heard = words
			k.pause(time.Second)
			if next := <-k.voice.turns; (loudness(received(next)) > 0) != isTurn || next.History[0].Interrupted != isTurn {
				k.Errorf("after %q the history is %+v", words, next.History)
			}
		})
	}
}

func TestAnAnswerThatIsSlowToPlayStillTakesNods(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		story := k.ask("Tell me a story")
		story.Speak(make([]int16, 10*api.OutputRate))
		k.finish(nil)
		k.pause(3 * time.Second)
		waiting := <-k.voice.turns
		k.send(api.Event{Type: api.PlaybackStarted, ResponseID: "resp_" + story.ID})
		k.say("Mm-hmm.")
		k.expectSpeech(waiting, 0)
	})
}

func TestATurnIsReopenedOnlySoOften(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		for i, patient := range []bool{false, false, true, false} {
			if turn := k.ask("And another thing"); turn.Patient != patient {
				k.Errorf("turn %d is patient: %v", i, turn.Patient)
			}
			synctest.Wait()
		}
	})
}

func TestSpeechThatTheVoiceMissesStillEndsItsTurn(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.answerAloud(k.ask("Tell me a story"), "Once upon a time.")
		k.say("Stop")
		k.pause(3 * time.Second)
		if !slices.Contains(k.events(), "voice.state processing") {
			k.Error("it is still listening")
		}
	})
}

func TestAMicrophoneThatIsLostInMidWordEndsTheTurn(t *testing.T) {
	for cut := range 8 {
		talkHandsFree(t, func(k *talker) {
			k.stream(k.speech[:len(k.speech)/2+100*cut])
			turn := <-k.voice.turns
			turn.SpeechBegan()
			time.Sleep(3 * time.Second)
			turn.SpeechEnded(0)
			turn.Heard("What is the")
			if synctest.Wait(); k.session.unfinal != nil {
				k.Error("its tools would wait for ever")
			}
		})
	}
}

func TestTheTalkKeyTakesOverASentence(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.say("Remind me to")
		(<-k.voice.turns).SpeechBegan()
		k.send(api.Event{Type: api.InputStart})
		k.send(api.Event{Type: api.HandsFreeOff})
		k.say("call Mum")
		k.expectSpeech(<-k.voice.turns, 2)
	})
}

func TestTalkingOnDoesNotLoseADictation(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.send(api.Event{Type: api.InputStart, Dictate: true})
		k.send(api.Event{Type: api.InputCommit})
		k.say("What time is it?")
		if (<-k.voice.turns).Heard("A draft"); !slices.Contains(k.events(), "transcript.final A draft") {
			k.Error("the words never came")
		}
	})
}

func TestWithNoRecogniserWordsStillInterrupt(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.answerAloud(k.ask("Tell me a story"), "Once upon a time.")
		k.deaf = errors.New("not installed")
		k.say("")
		k.expectSpeech(<-k.voice.turns, 1)
	})
}

func TestNewsWaitsForSomeoneWhoIsSpeaking(t *testing.T) {
	talkHandsFree(t, func(k *talker) {
		k.ask("Hello")
		news := []*Notice{{Origin: api.FromPermission, Say: "May it?"}}
		k.finish(nil)
		k.client.NextNotice = func(bool) (next *Notice) {
			if len(news) > 0 {
				next, news = news[0], nil
			}
			return next
		}
		k.pause(time.Second)
		k.expectNoTurn()
		if k.pause(time.Second); !(<-k.voice.turns).Notice {
			k.Error("the next turn is not the news")
		}
	})
}

func TestDictationIsNeitherAnsweredNorKept(t *testing.T) {
	talk(t, func(u *user) {
		u.send(api.Event{Type: api.InputStart, Dictate: true})
		turn := <-u.voice.turns
		turn.Heard("A draft")
		u.finish(nil)
		if !turn.HearOnly || !slices.Contains(u.events(), "transcript.final A draft") || len(u.types("Hello").History) > 0 {
			u.Error("it was taken as a turn")
		}
	})
}
