package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"qwenaudio/audio"
)

// A rumble is the endless noise of fans and traffic: mostly low, with some hiss.
type rumble struct {
	random    *rand.Rand
	gain, low float64
}

func newRumble(seed uint64, level float64) *rumble {
	if level == 0 {
		level = math.Inf(-1)
	}
	return &rumble{random: newRandom(seed + 1), gain: amplitude(level)}
}

func (r *rumble) next() float64 {
	const memory, hiss = 0.9, 0.3
	r.low = memory*r.low + math.Sqrt(1-memory*memory)*r.random.NormFloat64()
	return r.gain * (math.Sqrt(1-hiss*hiss)*r.low + hiss*r.random.NormFloat64())
}

// Noise is steady noise at a level.
func Noise(seed uint64, length time.Duration, level float64) []int16 {
	pcm, source := Silence(length), newRumble(seed, level)
	for i := range pcm {
		pcm[i] = quantize(source.next())
	}
	return pcm
}

// Typing is bursts of keys going down and up, with peaks near -15 dB.
func Typing(seed uint64, length time.Duration) []int16 {
	pcm, random := Silence(length), newRandom(seed)
	milliseconds := func(least, most int) int { return (least + random.IntN(most-least)) * rate / 1000 }
	for at := 0; at < len(pcm); at += milliseconds(70, 250) {
		add(pcm, click(random, 0.3), at)
		add(pcm, click(random, 0.1), at+milliseconds(50, 110))
		if random.IntN(15) == 0 {
			at += milliseconds(400, 2000)
		}
	}
	return pcm
}

func click(random *rand.Rand, strength float64) []int16 {
	key, desk := newResonator(1500+3000*random.Float64(), 900), newResonator(150+250*random.Float64(), 60)
	strength *= 0.5 + random.Float64()/2
	pcm := Silence(50 * time.Millisecond)
	for i := range pcm {
		x := strength * random.NormFloat64() * math.Exp(-float64(i)/(0.004*rate))
		pcm[i] = quantize(key.next(x) + 2*desk.next(x))
	}
	return pcm
}

// Cough is two bursts of breath through a throat, each ending in a rough trace of voice. It lasts 0.7 s.
func Cough(seed uint64) []int16 {
	random := newRandom(seed)
	burst := func(level float64) []int16 {
		throat := []*resonator{newResonator(450+250*random.Float64(), 200), newResonator(1300+500*random.Float64(), 300), newResonator(2600, 600)}
		pcm, pulseAt := Silence(350*time.Millisecond), rate/8
		for i := range pcm {
			seconds, x := float64(i)/rate, random.NormFloat64()
			if i == pulseAt {
				x, pulseAt = x+12, i+55+random.IntN(30)
			}
			x *= min(1, seconds/0.008) * math.Exp(-seconds/0.07) / 10
			pcm[i] = quantize(throat[0].next(x) + throat[1].next(x)/2 + throat[2].next(x)/4)
		}
		return AtLevel(pcm, level)
	}
	return slices.Concat(burst(-24), burst(-28))
}

// Silence is exact zeros.
func Silence(length time.Duration) []int16 { return make([]int16, audio.Count(length, rate)) }

// Mix returns base with sound added from a time on. What runs past its end is left out.
func Mix(base, sound []int16, at time.Duration) []int16 {
	mixed := slices.Clone(base)
	add(mixed, sound, audio.Count(at, rate))
	return mixed
}

func add(base, sound []int16, at int) {
	for i := range min(len(sound), len(base)-at) {
		base[at+i] = quantize((float64(base[at+i]) + float64(sound[i])) / fullScale)
	}
}

// Level is the mean power of pcm. Silence has that of rounding to 16 bits, -101 dB.
func Level(pcm []int16) float64 {
	var energy float64
	for _, sample := range pcm {
		energy += float64(sample) * float64(sample)
	}
	return 10 * math.Log10(max(energy/float64(len(pcm)), 1.0/12)/(fullScale*fullScale))
}

// AtLevel returns pcm made louder or quieter. Someone at a laptop speaks at about -26.
func AtLevel(pcm []int16, level float64) []int16 {
	scaled, gain := make([]int16, len(pcm)), amplitude(level-Level(pcm))
	for i, sample := range pcm {
		scaled[i] = quantize(gain * float64(sample) / fullScale)
	}
	return scaled
}
