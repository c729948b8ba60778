package audio_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"qwenaudio/audio"
)

func TestPiecesPlayAsOneAndThenFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		for range 30 {
			devices.Play("one", steady(firstWord, 101*time.Millisecond))
		}
		devices.Finish("one")
		devices.Play("two", steady(lastWord, word))

		pass(3 * time.Second)
		want(t, "what plays", devices.Status().Playing, "one")
		want(t, "what has finished", devices.Status().Finished, "")
		want(t, "a gap", slices.Contains(room.output(), 0), false)

		pass(time.Second)
		want(t, "what plays while it waits for more", devices.Status().Playing, "two")
		want(t, "what has finished", devices.Status().Finished, "one")
		wantLength(t, "the first answer", lengthOf(firstWord, room.output()), 3030*time.Millisecond)
		wantLength(t, "the second", lengthOf(lastWord, room.output()), word)

		devices.Finish("two")
		pass(word)
		want(t, "what plays", devices.Status().Playing, "")
		want(t, "what has finished", devices.Status().Finished, "two")
	})
}

func TestSilenceCutsAtOnceAndIgnoresLatePieces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		devices.Play("old", steady(firstWord, time.Minute))
		pass(time.Second)

		id, played := devices.Silence()
		devices.Play("old", steady(firstWord, time.Second))
		devices.Finish("old")
		pass(time.Second)

		want(t, "what was cut", id, "old")
		wantLength(t, "what was reported as played", played, time.Second)
		wantLength(t, "what was played", lengthOf(firstWord, room.output()), time.Second)
		want(t, "what has finished", devices.Status().Finished, "")

		devices.Play("new", steady(lastWord, word))
		pass(time.Second)
		wantLength(t, "the next answer", lengthOf(lastWord, room.output()), word)
	})
}

func TestAnswerWithNoSoundFinishesWithoutTheSpeaker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		room, devices := enter(t, audio.Options{}, builtInSpeaker)
		devices.Finish("quiet")
		synctest.Wait()
		want(t, "what has finished", devices.Status().Finished, "quiet")
		want(t, "an open speaker", room.isOpen(audio.Output), false)

		devices.Prime()
		synctest.Wait()
		want(t, "an open speaker after Prime", room.isOpen(audio.Output), true)
	})
}
