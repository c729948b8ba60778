package audio_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
)

func listen(devices *audio.Devices, mode audio.Duplex) *recording {
	r := &recording{devices: devices}
	devices.Listen(mode, r.add)
	synctest.Wait()
	return r
}

func TestListeningHearsTheUserAndNeverTheAnswer(t *testing.T) {
	for _, mode := range []audio.Duplex{audio.AutoDuplex, audio.HalfDuplex, audio.FullDuplex} {
		synctest.Test(t, func(t *testing.T) {
			room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
			heard := listen(devices, mode)
			pass(time.Second)
			devices.Play("answer", steady(firstWord, time.Second))
			pass(3 * time.Second)
			room.say(lastWord, word)
			pass(time.Second)

			pcm := heard.stop()
			wantLength(t, "the answer", lengthOf(firstWord, pcm), 0)
			wantLength(t, "the user's word", lengthOf(lastWord, pcm), word)
			if missing := 5*time.Second + word - audio.Duration(len(pcm), rate); missing.Abs() > latency+5*period { // the canceller holds two
				t.Errorf("the stream is %v short", missing)
			}
		})
	}
}

func TestListeningThatBeginsOnTheEndOfAnAnswerDoesNotHearIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		record(devices).stop()
		devices.Play("answer", steady(firstWord, time.Minute))
		pass(time.Second)
		devices.Silence()
		heard := listen(devices, audio.AutoDuplex)
		pass(time.Second)
		want(t, "some of the answer", slices.Max(heard.stop()) > 2*hiss, false)
	})
}

func TestListeningKeepsTheSpeakerOpenAndNeedsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		heard := listen(devices, audio.AutoDuplex)
		pass(16 * time.Second)
		want(t, "an open speaker", room.isOpen(audio.Output), true)

		room.replace(builtInMic)
		pass(2 * time.Second)
		room.say(lastWord, word)
		pass(word)
		wantLength(t, "the user's word", lengthOf(lastWord, heard.stop()), word)
	})
}

func TestDuckingLastsUntilItIsUndoneOrTheSpeechEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		devices.Play("one", steady(8000, 4*time.Second))
		devices.Play("two", steady(lastWord, time.Second))
		for _, on := range []bool{true, false, true} {
			pass(time.Second)
			devices.Duck(on)
		}
		pass(3 * time.Second)
		if ducked := lengthOf(1000, room.output()); (ducked - 2*time.Second).Abs() > 2*period {
			t.Errorf("the first answer is ducked for %v, want 2s", ducked)
		}
		wantLength(t, "the second answer", lengthOf(lastWord, room.output()), time.Second)
	})
}
