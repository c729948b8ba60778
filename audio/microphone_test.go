package audio_test

import (
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
)

const (
	firstWord = 1000
	lastWord  = 2000
	ownVoice  = 9000
	word      = 200 * time.Millisecond
)

func TestFirstAndLastWordAreWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		want(t, "an open microphone before the key", room.isOpen(audio.Input), false)

		take := record(devices)
		room.say(firstWord, word)
		room.say(lastWord, word)
		released := time.Now()
		pcm := take.stop()

		wantLength(t, "the first word", lengthOf(firstWord, pcm), word)
		wantLength(t, "the last word", lengthOf(lastWord, pcm), word)
		wantLength(t, "the wait after release", time.Since(released), latency)
	})
}

func TestReleaseAfterAHushWaitsForNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		take := record(devices)
		room.say(lastWord, word)
		pass(200 * time.Millisecond)
		released := time.Now()
		pcm := take.stop()

		wantLength(t, "the last word", lengthOf(lastWord, pcm), word)
		want(t, "the wait after release", time.Since(released), 0)
	})
}

func TestLastWordSurvivesAStarvedAudioThread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		take := record(devices)
		room.say(firstWord, word)
		room.change(func() { room.streams[audio.Input].stalled = true })
		room.say(lastWord, word)
		time.AfterFunc(100*time.Millisecond, func() { room.change(func() { room.streams[audio.Input].stalled = false }) })
		wantLength(t, "the last word", lengthOf(lastWord, take.stop()), word)
	})
}

func TestWarmMicrophoneHearsTheWordBeforeTheKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		record(devices).stop()
		room.say(lastWord, time.Second)
		pass(time.Second)

		room.say(firstWord, word)
		pcm := record(devices).stop()

		wantLength(t, "the word before the key", lengthOf(firstWord, pcm), word)
		wantLength(t, "earlier talk", lengthOf(lastWord, pcm), 0)
	})
}

func TestPreRollLeavesOutOurOwnVoice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		record(devices).stop()
		devices.Play("answer", steady(ownVoice, 5*time.Second))
		pass(time.Second)

		devices.Silence()
		take := record(devices)
		pass(time.Second)

		if echo := lengthOf(ownVoice, take.stop()); echo > latency+2*period {
			t.Errorf("the recording holds %v of our own voice, more than was still in the device", echo)
		}
	})
}

func TestPressingAgainAtOnceMakesTwoRecordings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		first := record(devices)
		room.say(firstWord, word)
		ended := make(chan []int16, 1)
		devices.StopRecording(func() { ended <- first.pcm })
		second := record(devices)
		room.say(lastWord, word)

		before, after := <-ended, second.stop()
		wantLength(t, "the first word in the first recording", lengthOf(firstWord, before), word)
		wantLength(t, "the second word in the first recording", lengthOf(lastWord, before), 0)
		wantLength(t, "the second word in the second", lengthOf(lastWord, after), word)
	})
}

func TestSlowSinkLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		var pcm []int16
		devices.Record(func(more []int16) {
			pcm = append(pcm, more...)
			time.Sleep(time.Second)
		})
		room.say(firstWord, 2500*time.Millisecond)
		done := make(chan struct{})
		devices.StopRecording(func() { close(done) })
		<-done
		wantLength(t, "the speech", lengthOf(firstWord, pcm), 2500*time.Millisecond)
		pass(2 * time.Second)
	})
}

func TestHeadsetIsWakingUntilSoundArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, headsetMic)
		room.change(func() { room.wakeTime, room.voice = time.Second, 0 })
		record(devices)

		pass(3 * time.Second) // nothing, and then zeros
		want(t, "the microphone", devices.Status().Mic, audio.MicWaking)
		want(t, "the fault", devices.Status().Input.Fault, audio.NoFault)
		want(t, "the headset hint", devices.Status().Headset, true)

		room.say(hiss, word)
		want(t, "the microphone", devices.Status().Mic, audio.MicOpen)
	})
}

func TestZerosAreAHintThatClears(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		quiet := record(devices)
		pass(10 * time.Second)
		quiet.stop()
		want(t, "the fault in a quiet room", devices.Status().Input.Fault, audio.NoFault)

		room.change(func() { room.voice = 0 })
		pass(time.Second)
		short := record(devices)
		pass(time.Second)
		short.stop()
		want(t, "the fault after a short muted recording", devices.Status().Input.Fault, audio.AllZero)

		long := record(devices)
		pass(3 * time.Second)
		want(t, "the fault during a long one", devices.Status().Input.Fault, audio.AllZero)
		room.say(firstWord, word)
		want(t, "the fault once there is sound", devices.Status().Input.Fault, audio.NoFault)
		wantLength(t, "the word after the zeros", lengthOf(firstWord, long.stop()), word)
	})
}

func TestLevelMovesOnlyDuringARecording(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		take := record(devices)
		room.say(firstWord, word) // 30 dB below full scale
		if level := devices.Status().Level; level < 0.45 || level > 0.55 {
			t.Errorf("the level is %.2f, want half", level)
		}
		take.stop()
		pass(time.Second)
		<-devices.Changed()

		room.say(lastWord, time.Second)
		want(t, "the level while warm", devices.Status().Level, 0)
		want(t, "the number of changes while warm", len(devices.Changed()), 0)
	})
}

func TestEndWarmthClosesTheMicrophone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		record(devices).stop()
		want(t, "a warm microphone", room.isOpen(audio.Input), true)
		devices.EndWarmth()
		synctest.Wait()
		want(t, "an open microphone", room.isOpen(audio.Input), false)
	})
}
