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

// A listener sits at the TUI, with the local voice and a sound card.
type listener struct {
	*testkit.Terminal
	t    *testing.T
	home *testkit.Home
	card *testkit.SoundCard
	pid  int
}

func sitDown(t *testing.T) listener {
	card := testkit.NewSoundCard(t, cardRate)
	home := newHome(t, card.Env())
	tui := home.Command()
	screen := testkit.StartTerminal(t, tui)
	screen.WaitFor(ready)
	return listener{screen, t, home, card, tui.Process.Pid}
}

func (l listener) ask(question []int16) answer {
	release := l.Hold(testkit.Space)
	l.WaitFor(listening)
	from := l.card.Speaker.Len()
	lastWord := l.card.Say(question)
	time.Sleep(time.Until(lastWord.Add(releaseDelay)))
	release()

	heard := listen(l.t, l.card.Speaker, from, lastWord, func() bool { return l.Shows(ready) })
	l.Tap(testkit.Escape)
	l.WaitFor(ready)
	return heard
}

func TestLastWordToFirstSound(t *testing.T) {
	install(t)
	user := sitDown(t)
	printAnswers("qwenaudio", askAll(t, user.ask))
	report("qwenaudio: memory without the LLM", "%v", familyOf(t, user.pid, "ollama").memory())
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
