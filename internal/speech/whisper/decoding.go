package whisper

import (
	"context"
	"slices"

	"qwenaudio/internal/speech/onnx"
)

// hidden is the attention bias that keeps a token from seeing another.
const hidden = -1e9

// A step is a token given to the decoder, and the index of the step that it follows, or first.
type step struct{ token, after int }

const first = -1

// A decoding is the decoder's state for one piece of audio. Its steps form a tree, in which each sees only
// those that it follows. So rival texts go on in one run, and the weights are read once for all of them.
type decoding struct {
	*Model
	memory    []onnx.Tensor
	audioBias []float32
	steps     []step
	past      []float32 // see buildDecoder
	scores    []float32
	english   bool
}

// read feeds a text that follows the last step, and scores the token to come next.
func (d *decoding) read(ctx context.Context, tokens ...int) ([]float32, error) {
	steps := make([]step, len(tokens))
	for i, token := range tokens {
		steps[i] = step{token, len(d.steps) + i - 1}
	}
	return d.advance(ctx, steps, 1)
}

// advance feeds steps. For each of the last few it gives a row of scores, which is good until the next call.
func (d *decoding) advance(ctx context.Context, steps []step, few int) ([]float32, error) {
	count, before := len(steps), len(d.steps)
	d.steps = append(d.steps, steps...)
	total, row := len(d.steps), 2*d.DecoderLayers*d.Width
	ids, positions, scored := make([]int64, count), make([]int64, count), make([]int64, few)
	textBias := slices.Repeat([]float32{hidden}, count*total)
	for i, s := range steps {
		ids[i], textBias[i*total+before+i] = int64(s.token), 0
		for at := s.after; at != first; at = d.steps[at].after {
			textBias[i*total+at] = 0
			positions[i]++
		}
	}
	for i := range scored {
		scored[i] = int64(count - few + i)
	}
	known := (before + 1) * row
	d.past = append(d.past, make([]float32, known+count*row-len(d.past))...)
	d.scores = slices.Grow(d.scores[:0], few*d.Tokens)[:few*d.Tokens]
	inputs := append([]onnx.Tensor{
		onnx.Shaped(ids, 1, count),
		onnx.Shaped(positions, count),
		onnx.Shaped(scored, few),
		onnx.Shaped(d.past[:known], 1, before+1, row),
		onnx.Shaped(textBias, 1, 1, count, total),
		onnx.Shaped(slices.Repeat(d.audioBias, count), 1, 1, count, len(d.audioBias)),
	}, d.memory...)
	return d.scores, d.decoder.Run(ctx, inputs, []onnx.Tensor{onnx.Shaped(d.scores, 1, few, d.Tokens), onnx.Shaped(d.past[known:], 1, count, row)})
}
