package testkit

import (
	"fmt"
	"io"
	"os"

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

type loop struct {
	through func([]int16) []int16
	feed    io.Writer
}

func (l *loop) Write(b []byte) (int, error) {
	_, err := l.feed.Write(audio.Bytes(l.through(audio.Samples(b))))
	return len(b), err
}
