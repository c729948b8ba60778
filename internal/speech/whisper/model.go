package whisper

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"qwenaudio/internal/speech/layers"
	"qwenaudio/internal/speech/onnx"
)

// A Model is a loaded Whisper. Several goroutines may use it at once.
type Model struct {
	dimensions
	words            vocabulary
	language         int // its token, or 0 to detect it
	chineseContext   []int
	everyday         *usage
	filters          []melFilter
	encoder, decoder *onnx.Session
}

// Load opens a folder that Convert wrote. An empty language means detect it.
func Load(dir, language string, threads int) (*Model, error) {
	var saved manifest
	if err := layers.ReadJSON(filepath.Join(dir, manifestFile), &saved); err != nil {
		return nil, err
	}
	words := saved.Vocabulary
	m := &Model{
		dimensions:     saved.Dimensions,
		words:          words,
		language:       words.Languages[language],
		chineseContext: words.tokens(simplifiedContext),
		everyday:       newUsage(words),
		filters:        melFilters(saved.Dimensions.Mels),
	}
	if m.language == 0 && language != "" && len(words.Languages) > 0 {
		return nil, fmt.Errorf("it knows no language %q; give a code such as en or zh", language)
	}
	var err error
	m.encoder, err = onnx.Open(filepath.Join(dir, encoderFile), threads, []string{"mel", "frames", "positions", "audioBias"}, m.memoryNames())
	if err != nil {
		return nil, err
	}
	inputs := append([]string{"tokens", "positions", "scored", "past", "textBias", "audioBias"}, m.memoryNames()...)
	m.decoder, err = onnx.Open(filepath.Join(dir, decoderFile), threads, inputs, []string{"scores", "present"})
	return m, err
}

// Transcribe recognises up to 30 s of 16 kHz audio, and prefers the spellings in names and everyday English. A doubtful result is heard
// again with the full window, unless a rough one will do. closing is the chance of its last token.
func (m *Model) Transcribe(ctx context.Context, samples []float32, rough bool, names []string) (text string, closing float32, err error) {
	s := search{names: m.spellings(names), loopLimit: suspectLoop}
	if !rough {
		s.familiar = m.everyday
	}
	best, err := m.recognize(ctx, samples, m.sparseStride(), s)
	if err == nil && !rough && (best.doubtful || tooFew(len(best.tokens), samples)) {
		s.loopLimit = certainLoop
		best, err = m.recognize(ctx, samples, 1, s)
	}
	return spokenWords(m.words.text(best.tokens)), float32(math.Exp(best.lastLogChance)), err
}

// TranscribeFull is Whisper as published: all of its 30 s window, preferring no words.
func (m *Model) TranscribeFull(ctx context.Context, samples []float32) (string, error) {
	best, err := m.recognize(ctx, samples, 1, search{loopLimit: certainLoop})
	return spokenWords(m.words.text(best.tokens)), err
}

func (m *Model) recognize(ctx context.Context, samples []float32, stride int, s search) (guess, error) {
	d, err := m.encode(ctx, samples, newWindow(len(samples), stride))
	if err != nil {
		return guess{}, err
	}
	scores, err := d.begin(ctx)
	if err != nil {
		return guess{}, err
	}
	if !d.english {
		s.familiar = nil
	}
	s.decoding, s.limit = d, min(textPositions-len(d.steps), spareTokens+tokensPerSecond*len(samples)/sampleRate)
	return s.run(ctx, scores)
}

func (m *Model) encode(ctx context.Context, samples []float32, w window) (*decoding, error) {
	size, frames := len(w.positions), w.melFrames()
	inputs := []onnx.Tensor{
		onnx.Shaped(spectrogram(samples, m.filters, frames), 1, m.Mels, frames),
		onnx.Shaped(w.frames, size),
		onnx.Shaped(w.positions, size),
		onnx.Shaped(slices.Repeat(w.bias, size), 1, 1, size, size),
	}
	memory := make([]onnx.Tensor, 2*m.DecoderLayers)
	for i := range memory {
		memory[i] = onnx.Shaped(make([]float32, size*m.Width), 1, m.DecoderHeads, size, m.Width/m.DecoderHeads)
	}
	return &decoding{Model: m, memory: memory, audioBias: w.bias}, m.encoder.Run(ctx, inputs, memory)
}
