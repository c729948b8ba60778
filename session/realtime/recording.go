package realtime

import (
	"math"
	"slices"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
)

const (
	// Lengths in samples.
	second     = api.InputRate
	frameSize  = second / 50
	chunkSize  = second / 10
	shortestOK = second / 4 // anything shorter is a tap on the key
	leastSound = second / 10
	keptLead   = 5 * second // of a long wait for speech

	// soundLevel is the RMS, about -60 dBFS, below which a frame holds no speech on any microphone.
	soundLevel = 32
	// pauseLevel is that of a gap between words.
	pauseLevel = 300
)

// A recording is all that the user has said in a turn, kept to be sent again on a new link.
type recording struct {
	source     <-chan []int16 // nil once it is over
	continuous bool           // it may begin long before the speech
	pcm        []int16
	forgotten  int // samples before pcm
	// sound is how much of pcm, up to measured, is more than silence.
	sound, measured int
}

func (r *recording) take(pcm []int16, open bool) {
	if !open {
		r.source = nil
	}
	if r.continuous && !r.audible() && len(r.pcm) > 2*keptLead {
		r.forget(len(r.pcm) - keptLead) // a muted microphone's silence is not worth paying for
	}
	r.pcm = append(r.pcm, pcm...)
	for ; r.measured+frameSize <= len(r.pcm); r.measured += frameSize {
		if level(r.pcm[r.measured:][:frameSize]) >= soundLevel {
			r.sound += frameSize
		}
	}
}

// open takes what is waiting, and reports whether more may come.
func (r *recording) open() bool {
	for {
		select {
		case pcm, open := <-r.source:
			r.take(pcm, open)
		default:
			return r.source != nil
		}
	}
}

// audible means that it is worth sending.
func (r *recording) audible() bool { return r.sound >= leastSound && len(r.pcm) >= shortestOK }

// forget drops the first n samples.
func (r *recording) forget(n int) {
	rest := r.pcm[n:]
	*r = recording{source: r.source, continuous: r.continuous, forgotten: r.forgotten + n}
	r.take(rest, true)
}

func (r *recording) duration() time.Duration { return audio.Duration(len(r.pcm), api.InputRate) }

func level(pcm []int16) float64 {
	var energy float64
	for _, sample := range pcm {
		energy += float64(sample) * float64(sample)
	}
	return math.Sqrt(energy / float64(len(pcm)))
}

func silent(pcm []int16) bool {
	for frame := range slices.Chunk(pcm, frameSize) {
		if level(frame) >= soundLevel {
			return false
		}
	}
	return true
}

// hum is a second of soft tone, for a service that answers only audio and may refuse silence.
func hum() []int16 {
	const hertz, height = 200, 1000
	pcm := make([]int16, second)
	for i := range pcm {
		pcm[i] = int16(height * math.Sin(2*math.Pi*hertz*float64(i)/second))
	}
	return pcm
}
