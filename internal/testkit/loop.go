package testkit

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"qwenaudio/audio"
)

// Loop feeds the microphone with what through makes of the speaker's sound, both at SpeechRate, until the test ends.
func (c *SoundCard) Loop(through func(played []int16) []int16) {
	c.tb.Helper()
	heard, feed, err := os.Pipe()
	must(c.tb, err)
	c.tb.Cleanup(func() { _, _ = heard.Close(), feed.Close() })
	format := []string{"--raw", "--format=s16le", "--channels=1", fmt.Sprint("--rate=", SpeechRate)}
	player := c.command("pacat", append(format, "--playback", "--device=mic", "--latency-msec=60")...)
	recorder := c.command("pacat", append(format, "--record", "--device=speaker.monitor", "--latency-msec=10")...)
	player.Stdin, recorder.Stdout = heard, &loop{through: through, feed: feed}
	c.run(player)
	c.run(recorder)
}

// SayOver is Say for a microphone that hears other things too. It returns at once; the result waits until the
// speech is over, and finds when its first and last sounds were. That takes CPU time, so call it after measuring.
func (c *SoundCard) SayOver(speech []int16) (times func() (first, last time.Time)) {
	pcm, from := c.speak(speech)
	return func() (first, last time.Time) {
		Eventually(c.tb, "the words to be spoken", func() bool { return c.mic.Len() > from+len(pcm)+c.rate })
		heard, start, best := c.mic.Since(from), from, 0
		for lag := range c.rate {
			likeness := 0
			for i := 0; i < min(len(pcm), 2*c.rate); i += 16 {
				likeness += int(pcm[i]) * int(heard[lag+i])
			}
			if likeness > best {
				start, best = from+lag, likeness
			}
		}
		return c.mic.TimeOf(start + slices.IndexFunc(pcm, isSound)), c.mic.TimeOf(start + lastSound(pcm))
	}
}

type loop struct {
	through func([]int16) []int16
	feed    io.Writer
}

func (l *loop) Write(b []byte) (int, error) {
	_, err := l.feed.Write(audio.Bytes(l.through(audio.Samples(b))))
	return len(b), err
}
