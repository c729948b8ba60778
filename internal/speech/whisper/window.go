package whisper

import "math"

// Lengths are in encoder positions, of 20 ms each.
const (
	samplesPerPosition = 2 * hopSize
	// exactTail is the silence after the audio that is computed in full.
	exactTail = 25
)

// sparseStride is how many positions of the remaining silence one stands for.
// At 16, large-v3-turbo repeats words. The sizes up to small gain nothing from less.
func (d dimensions) sparseStride() int {
	const smallWidth = 768
	if d.Width > smallWidth {
		return 8
	}
	return 16
}

// A window picks which of the encoder's positions to compute.
//
// Whisper only knows audio padded to 30 s: cut the padding off and it repeats
// itself. But the padding is nearly the same throughout, so we compute a sample
// of it, and let each position count in attention for all those it stands for.
type window struct {
	frames    []int64   // where in the spectrogram each position reads
	positions []int64   // where in the 30 s it stands
	bias      []float32 // added to every attention score for it
}

// newWindow with a stride of 1 is Whisper's full window.
func newWindow(samples, stride int) window {
	// From this position on, the convolutions see nothing but silence.
	silent := min(samples/samplesPerPosition+4, audioPositions-1)
	var w window
	for at := 0; at < audioPositions; {
		span := 1
		if at > silent+exactTail {
			span = min(stride, audioPositions-at)
		}
		w.frames = append(w.frames, int64(min(at, silent)))
		w.positions = append(w.positions, int64(at+span/2))
		w.bias = append(w.bias, float32(math.Log(float64(span))))
		at += span
	}
	return w
}

// melFrames is the length of the spectrogram that the window reads.
func (w window) melFrames() int {
	return 2 * min(int(w.frames[len(w.frames)-1])+2, audioPositions)
}
