package audio_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
)

func TestDeviceIsChosenByName(t *testing.T) {
	usbMicPro := audio.Device{Name: "USB Microphone Pro", Direction: audio.Input, Rate: 48000, Channels: 1}
	for name, expected := range map[string]audio.Condition{
		"":               {Device: builtInMic.Name},
		"USB Microphone": {Device: usbMic.Name},
		"pro":            {Device: usbMicPro.Name},
		"usb":            {Device: builtInMic.Name, Fault: audio.NameAmbiguous},
		"Speakers":       {Device: builtInMic.Name, Fault: audio.NameMissing},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, devices := enter(t, audio.Options{Input: name}, usbMicPro, usbMic, builtInMic, builtInSpeaker)
			expected.Wanted = name
			want(t, "the input", devices.Status().Input, expected)
		})
	}
}

func TestAnotherDeviceIsUsedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, usbMic, builtInMic, builtInSpeaker)
		take := record(devices)
		pass(word)
		devices.Use(usbMic.Name, "", 0)
		pass(word)
		want(t, "the input", devices.Status().Input, audio.Condition{Device: usbMic.Name, Wanted: usbMic.Name})
		want(t, "an open microphone", room.isOpen(audio.Input), true)
		take.stop()
	})
}

func TestEverythingClosesAndRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		take := record(devices)
		pass(2 * warm)
		want(t, "an open speaker during a recording", room.isOpen(audio.Output), true)
		take.stop()
		devices.Play("never finished", steady(firstWord, word))

		pass(warm - time.Second)
		want(t, "the microphone", devices.Status().Mic, audio.MicOpen)
		want(t, "an open speaker", room.isOpen(audio.Output), false)
		pass(2 * time.Second)
		want(t, "the microphone", devices.Status().Mic, audio.MicClosed)
		want(t, "an open microphone", room.isOpen(audio.Input), false)

		<-devices.Changed()
		pass(100 * 365 * 24 * time.Hour) // any timer that repeats would keep this from ending
		want(t, "the number of changes at rest", len(devices.Changed()), 0)
	})
}

func TestUnpluggedMicrophoneGivesWayToTheDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{Input: "Headset"}, headsetMic, builtInMic, builtInSpeaker)
		take := record(devices)
		room.say(firstWord, word)
		pass(word)

		room.replace(builtInMic, builtInSpeaker)
		pass(time.Second)
		room.say(lastWord, word)
		pcm := take.stop()

		want(t, "the input", devices.Status().Input, audio.Condition{Device: builtInMic.Name, Wanted: "Headset", Fault: audio.NameMissing})
		wantLength(t, "the word before", lengthOf(firstWord, pcm), word)
		wantLength(t, "the word after", lengthOf(lastWord, pcm), word)

		room.change(func() { room.present = append(room.present, headsetMic) })
		pass(2 * warm)
		record(devices)
		want(t, "the input once it is back", devices.Status().Input, audio.Condition{Device: "Headset", Wanted: "Headset"})
	})
}

func TestAStreamThatHasFailedCostsTheNextRecordingNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		room.change(func() { room.tellsErrors = true })
		record(devices).stop()
		pass(time.Second + period)

		room.replace(builtInMic)
		take := record(devices)
		room.say(firstWord, word)
		wantLength(t, "the first word", lengthOf(firstWord, take.stop()), word)
	})
}

func TestAnAnswerOutlastsTheFailureOfBothStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		room.change(func() { room.tellsErrors = true })
		record(devices).stop()
		devices.Play("answer", steady(firstWord, 3*time.Second))
		devices.Finish("answer")
		pass(time.Second)

		room.replace()
		pass(time.Second)
		room.replace(builtInMic, builtInSpeaker)
		pass(4 * time.Second)
		wantLength(t, "the answer", lengthOf(firstWord, room.output()).Round(3*period), 3*time.Second)
	})
}

func TestAnswerResumesOnAnotherSpeaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		devices.Play("answer", steady(firstWord, 3*time.Second))
		devices.Finish("answer")
		pass(time.Second)

		room.replace()
		pass(2 * time.Second)
		room.replace(audio.Device{Name: "Telephone", Direction: audio.Output, Rate: 8000, Channels: 1})
		pass(3 * time.Second)

		want(t, "the output", devices.Status().Output, audio.Condition{Device: "Telephone", Fault: audio.Reopened})
		want(t, "what has finished", devices.Status().Finished, "answer")
		wantLength(t, "the answer", lengthOf(firstWord, room.output()).Round(3*period), 3*time.Second)
	})
}

func TestReleaseDoesNotHangOnADeadStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic)
		take := record(devices)
		pass(time.Second)
		room.replace()
		released := time.Now()
		take.stop()
		if waited := time.Since(released); waited > time.Second/2 {
			t.Errorf("the release took %v", waited)
		}
	})
}

func TestStreamsThatNeverRunDoNotHoldUpTheAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		room.change(func() { room.stillborn = true })
		devices.Play("answer", steady(firstWord, word))
		devices.Finish("answer")
		pass(10 * time.Second)
		want(t, "the fault", devices.Status().Output.Fault, audio.OpenFailed)
		want(t, "what has finished", devices.Status().Finished, "answer")
	})
}

func TestADriverThatHangsDoesNotHoldUpTheAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		room.change(func() { room.scanCost = time.Minute })
		for _, id := range []string{"first", "second"} {
			devices.Play(id, steady(firstWord, word))
			devices.Finish(id)
			pass(10 * time.Second)
			want(t, "the fault", devices.Status().Output.Fault, audio.OpenFailed)
			want(t, "what has finished", devices.Status().Finished, id)
		}

		room.change(func() { room.scanCost = 0 })
		pass(time.Minute)
		devices.Play("third", steady(lastWord, word))
		devices.Finish("third")
		pass(time.Second)
		want(t, "the fault", devices.Status().Output.Fault, audio.NoFault)
		wantLength(t, "the answer", lengthOf(lastWord, room.output()), word)
	})
}

func TestWithNoDeviceTheConversationGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{})
		<-devices.Changed()
		want(t, "the input's fault", devices.Status().Input.Fault, audio.NoDevice)
		want(t, "the output's fault", devices.Status().Output.Fault, audio.NoDevice)

		take := record(devices)
		want(t, "the microphone", devices.Status().Mic, audio.MicClosed)
		want(t, "the recording's length", len(take.stop()), 0)
		for range 100 {
			devices.Play("answer", steady(firstWord, word))
			synctest.Wait()
		}
		devices.Finish("answer")
		pass(time.Second)
		want(t, "what has finished", devices.Status().Finished, "answer")
		pass(time.Hour)
		if room.scans > 10 {
			t.Errorf("it looked for devices %d times", room.scans)
		}

		room.replace(usbMic, builtInSpeaker)
		take = record(devices)
		room.say(firstWord, word)
		wantLength(t, "a word once a microphone is plugged in", lengthOf(firstWord, take.stop()), word)
	})
}

func TestMissingMicrophoneLeavesTheSpeakerWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		record(devices)
		pass(time.Second)
		devices.Play("answer", steady(firstWord, 2*time.Second))
		pass(3 * time.Second)
		wantLength(t, "the answer", lengthOf(firstWord, room.output()), 2*time.Second)
	})
}

func TestBusyDeviceSaysWhyAndIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		room.change(func() { room.refusal = errors.New("device busy") })
		record(devices)
		pass(time.Second)
		want(t, "the input", devices.Status().Input, audio.Condition{Device: builtInMic.Name, Fault: audio.OpenFailed, Detail: "device busy"})

		room.change(func() { room.refusal = nil })
		pass(time.Second)
		want(t, "the microphone", devices.Status().Mic, audio.MicOpen)
		want(t, "the fault", devices.Status().Input.Fault, audio.NoFault)
	})
}

func TestSlowScanNeverDelaysTheFirstWord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInMic, builtInSpeaker)
		room.change(func() { room.scanCost = 300 * time.Millisecond })
		found, err := devices.List(t.Context())
		if len(found) != 2 || err != nil {
			t.Fatalf("List gave %v, %v", found, err)
		}

		take := record(devices)
		room.say(firstWord, word)
		wantLength(t, "the first word", lengthOf(firstWord, take.stop()), word)
		room.change(func() { room.scanCost = 0 })
	})
}
