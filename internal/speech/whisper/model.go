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

// simplifiedPrompt is given as the text so far. Without it Whisper picks either Chinese script at random.
const simplifiedPrompt = "我们说普通话，这里写的是简体字。"

// A Model is a loaded Whisper. Several goroutines may use it at once.
type Model struct {
	dimensions
	words            vocabulary
	language         int // its token, or 0 to detect it
	chinesePrompt    []int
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
		dimensions:    saved.Dimensions,
		words:         words,
		language:      words.Languages[language],
		chinesePrompt: append([]int{words.Previous}, words.tokens(simplifiedPrompt)...),
		filters:       melFilters(saved.Dimensions.Mels),
	}
	if m.language == 0 && language != "" && len(words.Languages) > 0 {
		return nil, fmt.Errorf("it knows no language %q; give a code such as en or zh", language)
	}
	var err error
	m.encoder, err = onnx.Open(filepath.Join(dir, encoderFile), threads, []string{"mel", "frames", "positions", "audioBias"}, m.memoryNames())
	if err != nil {
		return nil, err
	}
	inputs := append([]string{"tokens", "positions", "past", "textBias", "audioBias"}, m.memoryNames()...)
	m.decoder, err = onnx.Open(filepath.Join(dir, decoderFile), threads, inputs, []string{"scores", "present"})
	return m, err
}

// Transcribe recognises up to 30 s of 16 kHz audio. A doubtful result is
// heard again with the full window, unless a rough one will do.
func (m *Model) Transcribe(ctx context.Context, samples []float32, rough bool, _ []string) (string, error) {
	tokens, end, err := m.recognize(ctx, samples, sparseStride, suspectLoop)
	if err == nil && !rough && (end != endSure || tooFew(len(tokens), samples)) {
		return m.TranscribeFull(ctx, samples)
	}
	return spokenWords(m.words.text(tokens)), err
}

// TranscribeFull computes all of Whisper's 30 s window, which takes several times as long.
func (m *Model) TranscribeFull(ctx context.Context, samples []float32) (string, error) {
	tokens, _, err := m.recognize(ctx, samples, 1, certainLoop)
	return spokenWords(m.words.text(tokens)), err
}

// An ending is how a decoding stopped.
type ending int

const (
	endSure    ending = iota
	endUnsure         // another word was almost as likely, so some may be missing
	endLooping        // it repeats itself, or has more tokens than anyone could have said
)

// recognize decodes greedily, until the end or until loopLimit tokens only repeat earlier ones.
func (m *Model) recognize(ctx context.Context, samples []float32, stride, loopLimit int) (tokens []int, end ending, err error) {
	d, err := m.encode(ctx, samples, newWindow(len(samples), stride))
	if err != nil {
		return nil, end, err
	}
	next, err := m.prompt(ctx, d)
	if err != nil {
		return nil, end, err
	}
	limit := min(textPositions-len(next), spareTokens+tokensPerSecond*len(samples)/sampleRate)
	for len(tokens) < limit && looping(tokens) < loopLimit {
		if err := d.advance(ctx, next); err != nil {
			return nil, end, err
		}
		best := d.best(m.words.End + 1)
		if best == m.words.End {
			if m.oddsOfAWord(d.scores) > unsureOdds {
				end = endUnsure
			}
			return tokens, end, nil
		}
		tokens, next = append(tokens, best), []int{best}
	}
	return tokens[:len(tokens)-looping(tokens)], endLooping, nil
}

// oddsOfAWord compares all the tokens that would go on with a word against the one that ends the text.
func (m *Model) oddsOfAWord(scores []float32) (odds float64) {
	const negligible = -12
	for token, piece := range m.words.Pieces {
		if lead := scores[token] - scores[m.words.End]; lead > negligible && hasWord(string(piece)) {
			odds += math.Exp(float64(lead))
		}
	}
	return odds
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
	return newDecoding(m, memory, w.bias), m.encoder.Run(ctx, inputs, memory)
}

// prompt is the tokens that ask for a plain transcript in the speaker's language.
func (m *Model) prompt(ctx context.Context, d *decoding) ([]int, error) {
	words := m.words
	if len(words.Languages) == 0 {
		return []int{words.Start, words.NoTimestamps}, nil
	}
	language := m.language
	if language == 0 {
		if err := d.advance(ctx, []int{words.Start}); err != nil {
			return nil, err
		}
		language = d.likeliest(words.Languages)
		d.rewind()
	}
	prompt := []int{words.Start, language, words.Transcribe, words.NoTimestamps}
	if language == words.Languages["zh"] {
		return slices.Concat(m.chinesePrompt, prompt), nil
	}
	return prompt, nil
}
