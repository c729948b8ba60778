//go:build bench

package bench

import (
	"testing"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/testkit"
)

// hearFor is the most of one answer that is listened to.
const hearFor = 6 * time.Second

// An answer is what the speaker did after a question.
type answer struct{ delay, longestPause time.Duration }

func TestLastWordToFirstSound(t *testing.T) {
	card := testkit.NewSoundCard(t, cardRate)
	screen := testkit.StartTerminal(t, newHome(t, card.Env()).Command())
	screen.WaitFor(ready)
	printAnswers("qwenaudio", askAll(t, func(question []int16) answer {
		release := screen.Hold(testkit.Space)
		screen.WaitFor(listening)
		from := card.Speaker.Len()
		lastWord := card.Say(question)
		time.Sleep(time.Until(lastWord.Add(releaseDelay)))
		release()

		heard := listen(t, card.Speaker, from, lastWord, func() bool { return screen.Shows(ready) })
		screen.Tap(testkit.Escape)
		screen.WaitFor(ready)
		return heard
	}))
}

// listen follows an answer until it is over, or has gone on for hearFor.
func listen(t *testing.T, speaker *testkit.Tape, from int, lastWord time.Time, over func() bool) answer {
	start := speaker.WaitForSound(from)
	// Sleeping between looks keeps the measuring from competing with the models.
	for end := start + audio.Count(hearFor, speaker.Rate); speaker.Len() < end && !over() && !t.Failed(); {
		time.Sleep(rest)
	}
	return answer{speaker.TimeOf(start).Sub(lastWord), testkit.LongestPause(speaker.Since(start), speaker.Rate)}
}

func printAnswers(who string, answers []answer) {
	column(answers, func(a answer) time.Duration { return a.delay }).print(who + ": last word to first sound")
	column(answers, func(a answer) time.Duration { return a.longestPause }).print(who + ": longest pause in an answer")
}
