// Package room simulates what lies between a speaker and a microphone: offline
// on samples, or live on the virtual sound card. All audio is at 16 kHz, all
// levels are in decibels of full scale, and a seed always gives the same sound.
package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"qwenaudio/audio"
	"qwenaudio/internal/testkit"
)

const (
	rate      = testkit.SpeechRate
	fullScale = 1 << 15
	// reach is how many samples on each side make one that lies between two.
	reach = 16
)

// A Room describes a speaker, a microphone and the space around them.
type Room struct {
	Seed       uint64
	Headphones bool          // no echo at all
	Gain       float64       // of the echo over what is played, in decibels
	Delay      time.Duration // of the direct sound; at least 2 ms
	Reverb     time.Duration // until the reflections are 60 dB down
	Noise      float64       // the level of steady noise; 0 for none
	// Distortion overdrives the speaker, which then flattens peaks at 1/Distortion of full scale.
	Distortion float64
	Drift      float64       // how much slower the speaker's clock runs, in parts per million
	Jump       time.Duration // is added to the delay at JumpAt
	JumpAt     time.Duration
	MoveAt     time.Duration // if set, when all the reflections change
}

// Typical is a laptop in a quiet room. The seed picks the echo's level, delay and reverberation.
func Typical(seed uint64) Room {
	random := newRandom(seed)
	return Room{
		Seed: seed, Gain: -6 + 9*random.Float64(), Noise: -66,
		Delay:  time.Duration(20+random.IntN(60)) * time.Millisecond,
		Reverb: time.Duration(200+random.IntN(300)) * time.Millisecond,
	}
}

// Record returns what the microphone hears while played plays. Mix adds a talker.
func (r Room) Record(played []int16) []int16 {
	return r.start().hear(slices.Concat(played, make([]int16, blockSize)))[:len(played)]
}

// Connect puts the room between the card's speaker and microphone until the test
// ends. The card adds some 100 ms to the delay, and its Say still speaks into the microphone.
func (r Room) Connect(card *testkit.SoundCard) { card.Loop(r.start().hear) }

// The air is a room in progress.
type air struct {
	Room
	reflections, moved *convolver
	noise              *rumble
	emitted            []float64 // all that the speaker has sounded
	heard              int
}

func (r Room) start() *air {
	return &air{
		Room:        r,
		reflections: newConvolver(r.response(r.Seed)),
		moved:       newConvolver(r.response(^r.Seed)),
		noise:       newRumble(r.Seed, r.Noise),
	}
}

// hear returns as many whole blocks as played completes.
func (a *air) hear(played []int16) (pcm []int16) {
	for _, sample := range played {
		a.emitted = append(a.emitted, a.distort(float64(sample)/fullScale))
	}
	for ; a.heard+blockSize <= len(a.emitted); a.heard += blockSize {
		for _, x := range a.echo() {
			pcm = append(pcm, quantize(x+a.noise.next()))
		}
	}
	return pcm
}

// distort is lopsided, so that it makes even harmonics as well as odd ones.
func (a *air) distort(x float64) float64 {
	if a.Distortion == 0 {
		return x
	}
	y := math.Tanh(a.Distortion * x)
	return (y + y*y/10) / a.Distortion
}

func (a *air) echo() []float64 {
	block := make([]float64, blockSize)
	if a.Headphones {
		return block
	}
	now, delay := audio.Duration(a.heard, rate), a.Delay
	if now >= a.JumpAt {
		delay += a.Jump
	}
	for i := range block {
		block[i] = a.emittedAt(float64(a.heard+i)*(1-a.Drift/1e6) - delay.Seconds()*rate)
	}
	if a.MoveAt > 0 {
		if moved := a.moved.next(block); now >= a.MoveAt {
			return moved
		}
	}
	return a.reflections.next(block)
}

func (a *air) emittedAt(position float64) (x float64) {
	whole := int(math.Round(position))
	part := position - float64(whole)
	if whole < reach || whole+reach >= len(a.emitted) {
		return 0
	}
	if math.Abs(part) < 1e-6 {
		return a.emitted[whole]
	}
	sine := math.Sin(math.Pi*part) / math.Pi
	for i := -reach; i <= reach; i, sine = i+1, -sine {
		distance := part - float64(i)
		taper := 1 - distance*distance/((reach+1)*(reach+1))
		x += a.emitted[whole+i] * sine / distance * taper * taper * taper
	}
	return x
}

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, seed)) }

func amplitude(decibels float64) float64 { return math.Pow(10, decibels/20) }

func quantize(x float64) int16 {
	return int16(math.Round(max(-fullScale, min(fullScale-1, x*fullScale))))
}
