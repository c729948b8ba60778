package vad

import (
	"context"
	"slices"

	"qwenaudio/internal/speech/onnx"
)

const (
	sileroFrame   = 2 * FrameSize
	sileroContext = 64 // samples of the frame before
	sileroMemory  = 128

	// Speech begins above one chance and lasts until below the other.
	sileroOnset, sileroOffset = 0.5, 0.35
	// Silero goes on listening for so long after the last sound, in samples.
	sileroPatience = 3 * sampleRate
)

// Silero is the loaded model, version 5 or later. Several streams may share it.
type Silero struct{ session *onnx.Session }

// SileroState is what Silero remembers of a stream. The zero value begins one.
type SileroState struct {
	Memory  [2 * sileroMemory]float32
	Context [sileroContext]float32
}

// LoadSilero opens the model and tries it, so that a wrong one fails here.
func LoadSilero(path string) (*Silero, error) {
	session, err := onnx.Open(path, 1, []string{"input", "state", "sr"}, []string{"output", "stateN"})
	if err != nil {
		return nil, err
	}
	s := &Silero{session}
	_, _, err = s.Judge(context.Background(), make([]float32, sileroFrame), SileroState{})
	return s, err
}

// Judge gives the chance of speech in each 32 ms of samples.
func (s *Silero) Judge(ctx context.Context, samples []float32, state SileroState) ([]float32, SileroState, error) {
	chances := make([]float32, len(samples)/sileroFrame)
	for i := range chances {
		input := slices.Concat(state.Context[:], samples[i*sileroFrame:][:sileroFrame])
		memory := make([]float32, len(state.Memory))
		err := s.session.Run(ctx,
			[]onnx.Tensor{onnx.Shaped(input, 1, len(input)), onnx.Shaped(slices.Clone(state.Memory[:]), 2, 1, sileroMemory), onnx.Shaped([]int64{sampleRate})},
			[]onnx.Tensor{onnx.Shaped(chances[i:i+1], 1, 1), onnx.Shaped(memory, 2, 1, sileroMemory)})
		if err != nil {
			return nil, state, err
		}
		copy(state.Memory[:], memory)
		copy(state.Context[:], input[sileroFrame:])
	}
	return chances, state, nil
}

// A SileroStream is a Detector that asks Silero, wherever that runs. While there is
// only the room's steady noise it asks nothing, and Silero never hears that stretch.
type SileroStream struct {
	judge    SileroJudge
	analyzer *analyzer
	state    SileroState
	waiting  []int16
	quiet    int // samples since there was any sound above the noise
	speaking bool
}

// A SileroJudge calls Silero.Judge.
type SileroJudge func(ctx context.Context, pcm []int16, state SileroState) ([]float32, SileroState, error)

// NewSileroStream begins a stream.
func NewSileroStream(judge SileroJudge) *SileroStream {
	return &SileroStream{judge: judge, analyzer: newAnalyzer()}
}

// Detect implements Detector.
func (s *SileroStream) Detect(ctx context.Context, pcm []int16) (speech []bool, err error) {
	var sounds []int16
	var asked []bool
	for s.waiting = append(s.waiting, pcm...); len(s.waiting) >= sileroFrame; s.waiting = s.waiting[sileroFrame:] {
		frame := s.waiting[:sileroFrame]
		s.followNoise(frame)
		if asked = append(asked, s.quiet < sileroPatience); s.quiet < sileroPatience {
			sounds = append(sounds, frame...)
		}
	}
	var chances []float32
	if sounds != nil {
		if chances, s.state, err = s.judge(ctx, sounds, s.state); err != nil {
			return nil, err
		}
	}
	for _, heard := range asked {
		var chance float32
		if heard {
			chance, chances = chances[0], chances[1:]
		}
		s.speaking = chance > sileroOnset || s.speaking && chance > sileroOffset
		speech = append(speech, s.speaking, s.speaking)
	}
	return speech, nil
}

func (s *SileroStream) followNoise(pcm []int16) {
	for frame := range slices.Chunk(pcm, FrameSize) {
		if s.quiet += FrameSize; s.analyzer.next(frame).aboveNoise > minAboveNoise {
			s.quiet = 0
		}
	}
}
