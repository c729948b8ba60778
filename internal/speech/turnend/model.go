package turnend

import (
	"context"
	"math"

	"qwenaudio/internal/speech/onnx"
	"qwenaudio/internal/speech/whisper"
)

const (
	sampleRate = 16000
	window     = 8 * sampleRate
	melBands   = 80
)

// A Model is Smart Turn, version 3. It goes by how the speech sounds.
type Model struct{ session *onnx.Session }

// Load opens the model. It takes one thread, since the answer is being made meanwhile.
func Load(path string) (*Model, error) {
	session, err := onnx.Open(path, 1, []string{"input_features"}, []string{"logits"})
	return &Model{session}, err
}

// Chance is how likely it is that the speaker has finished, given 16 kHz speech up to a pause.
// The more silence it is given after that, the more pauses it takes for ends.
func (m *Model) Chance(ctx context.Context, samples []float32) (float32, error) {
	samples = samples[max(len(samples)-window, 0):]
	padded := make([]float32, window)
	copy(padded[window-len(samples):], samples)
	standardize(padded)
	features, chance := whisper.Features(padded, melBands), make([]float32, 1)
	err := m.session.Run(ctx, []onnx.Tensor{onnx.Shaped(features, 1, melBands, len(features)/melBands)}, []onnx.Tensor{onnx.Shaped(chance, 1, 1)})
	return chance[0], err
}

// standardize gives the samples a mean of 0 and a variance of 1.
func standardize(samples []float32) {
	var mean, meanSquare float64
	for _, sample := range samples {
		mean += float64(sample) / window
		meanSquare += float64(sample*sample) / window
	}
	deviation := math.Sqrt(max(meanSquare-mean*mean, 0) + 1e-7)
	for i, sample := range samples {
		samples[i] = float32((float64(sample) - mean) / deviation)
	}
}
