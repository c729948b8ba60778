// Package vad tells speech from silence and noise in 16 kHz audio.
package vad

import "context"

const sampleRate = 16000

// FrameSize is how many samples each verdict covers: 16 ms.
const FrameSize = 256

// A Detector follows one stream. How the stream is cut into calls changes no verdict.
type Detector interface {
	// Detect says whether each frame that pcm completes holds speech. It may
	// notice a word a few hundred milliseconds late, but not its end.
	Detect(ctx context.Context, pcm []int16) ([]bool, error)
}
