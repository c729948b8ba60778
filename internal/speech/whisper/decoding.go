package whisper

import (
	"context"
	"maps"
	"slices"

	"qwenaudio/internal/speech/onnx"
)

// hidden is the attention bias that keeps a token from seeing later ones.
const hidden = -1e9

// A decoding is the decoder's state for one piece of audio.
type decoding struct {
	session   *onnx.Session
	memory    []onnx.Tensor
	audioBias []float32
	row       int       // the floats in past for each token
	past      []float32 // see buildDecoder
	scores    []float32 // for the next token
}

func newDecoding(m *Model, memory []onnx.Tensor, audioBias []float32) *decoding {
	row := 2 * m.DecoderLayers * m.Width
	return &decoding{
		session: m.decoder, memory: memory, audioBias: audioBias,
		row: row, past: make([]float32, row), scores: make([]float32, m.Tokens),
	}
}

// advance feeds tokens to the decoder, and scores the one to follow.
func (d *decoding) advance(ctx context.Context, tokens []int) error {
	count, before := len(tokens), len(d.past)/d.row-1
	total := before + count
	ids, positions, textBias := make([]int64, count), make([]int64, count), make([]float32, count*total)
	for i, token := range tokens {
		ids[i], positions[i] = int64(token), int64(before+i)
		for later := before + i + 1; later < total; later++ {
			textBias[i*total+later] = hidden
		}
	}
	inputs := append([]onnx.Tensor{
		onnx.Shaped(ids, 1, count),
		onnx.Shaped(positions, count),
		onnx.Shaped(d.past, 1, before+1, d.row),
		onnx.Shaped(textBias, 1, 1, count, total),
		onnx.Shaped(slices.Repeat(d.audioBias, count), 1, 1, count, len(d.audioBias)),
	}, d.memory...)
	d.past = append(d.past, make([]float32, count*d.row)...)
	present := d.past[(before+1)*d.row:]
	return d.session.Run(ctx, inputs, []onnx.Tensor{onnx.Shaped(d.scores, 1, 1, len(d.scores)), onnx.Shaped(present, 1, count, d.row)})
}

// rewind forgets the tokens fed so far.
func (d *decoding) rewind() { d.past = d.past[:d.row] }

// best is the highest-scoring token below limit.
func (d *decoding) best(limit int) (best int) {
	for token, score := range d.scores[:limit] {
		if score > d.scores[best] {
			best = token
		}
	}
	return best
}

// likeliest is the highest-scoring of these tokens.
func (d *decoding) likeliest(tokens map[string]int) int {
	candidates := slices.Sorted(maps.Values(tokens))
	best := candidates[0]
	for _, token := range candidates {
		if d.scores[token] > d.scores[best] {
			best = token
		}
	}
	return best
}
