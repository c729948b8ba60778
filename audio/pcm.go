// Package audio records, plays, resamples and stores speech. Samples are mono
// and 16-bit everywhere except at a device, which keeps its own format.
package audio

import (
	"encoding/binary"
	"math"
	"time"
)

// Bytes encodes samples as little-endian PCM.
func Bytes(pcm []int16) []byte {
	b := make([]byte, 2*len(pcm))
	for i, sample := range pcm {
		binary.LittleEndian.PutUint16(b[2*i:], uint16(sample))
	}
	return b
}

// Samples decodes little-endian PCM, ignoring an odd last byte.
func Samples(b []byte) []int16 {
	pcm := make([]int16, len(b)/2)
	for i := range pcm {
		pcm[i] = int16(binary.LittleEndian.Uint16(b[2*i:]))
	}
	return pcm
}

// Duration is how long n samples last at rate.
func Duration(n, rate int) time.Duration {
	return time.Duration(n) * time.Second / time.Duration(rate)
}

// Count is how many samples at rate fit in d.
func Count(d time.Duration, rate int) int {
	return int(d.Microseconds() * int64(rate) / 1e6)
}

// downmix averages interleaved channels into a new slice.
func downmix(interleaved []int16, channels int) []int16 {
	mono := make([]int16, len(interleaved)/channels)
	for i := range mono {
		sum := 0
		for _, sample := range interleaved[i*channels : (i+1)*channels] {
			sum += int(sample)
		}
		mono[i] = int16(sum / channels)
	}
	return mono
}

// clip rounds x to the nearest sample. A NaN, which a float WAV may hold, is silence.
func clip(x float64) int16 {
	if math.IsNaN(x) {
		return 0
	}
	return int16(math.Round(max(math.MinInt16, min(math.MaxInt16, x))))
}
