package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"qwenaudio/audio"
)

// Household is the sounds of a room in which nobody speaks, by name. Each begins after a second of quiet.
func Household(seed uint64, length time.Duration) map[string][]int16 {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	repeated := func(sound func() []int16) (pcm []int16) {
		for len(pcm) < audio.Count(length, rate) {
			pcm = append(pcm, sound()...)
		}
		return pcm
	}
	gap := func() []int16 { return make([]int16, int(between(0.2, 1.5)*rate)) }
	sounds := map[string][]int16{
		"hiss":   tone(length.Seconds(), -35, func(float64) float64 { return random.NormFloat64() }),
		"hum":    tone(length.Seconds(), -35, func(t float64) float64 { return harmonics(50*t, 8) }),
		"fan":    Mix(Noise(seed, length, -35), tone(length.Seconds(), -40, func(t float64) float64 { return harmonics(130*t+3*math.Sin(t), 5) }), 0),
		"typing": Typing(seed, length),
		"coughs": repeated(func() []int16 { return slices.Concat(gap(), Cough(random.Uint64())) }),
		"knocks": repeated(func() []int16 {
			hertz, ring := between(90, 250), between(0.015, 0.05)
			knock := tone(between(0.15, 0.3), -25, func(t float64) float64 {
				return math.Exp(-t/ring) * (harmonics(hertz*t, 1) + harmonics(2.3*hertz*t, 1)/2 + harmonics(3.9*hertz*t, 1)/3 + random.NormFloat64()*math.Exp(-t/0.005))
			})
			return slices.Concat(gap(), knock, knock, knock)
		}),
		"a tune": repeated(func() []int16 {
			hertz := 131 * math.Pow(2, float64(random.IntN(24))/12)
			return tone(between(0.15, 0.6), -28, func(t float64) float64 { return min(t/0.01, 1) * math.Exp(-t/0.3) * harmonics(hertz*t, 5) })
		}),
	}
	quiet := Noise(seed+1, length, -60)
	for name, sound := range sounds {
		sounds[name] = Mix(quiet, sound, time.Second)
	}
	return sounds
}

func tone(seconds, level float64, at func(t float64) float64) []int16 {
	pcm := make([]int16, int(seconds*rate))
	for i := range pcm {
		pcm[i] = int16(3000 * at(float64(i)/rate))
	}
	return AtLevel(pcm, level)
}

func harmonics(cycles float64, count int) (sum float64) {
	for n := 1.0; n <= float64(count); n++ {
		sum += math.Sin(2*math.Pi*n*cycles) / n
	}
	return sum
}
