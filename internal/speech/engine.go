package speech

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"qwenaudio/internal/speech/onnx"
	"qwenaudio/internal/speech/sentence"
	"qwenaudio/internal/speech/sherpa"
	"qwenaudio/internal/speech/turnend"
	"qwenaudio/internal/speech/vad"
	"qwenaudio/internal/speech/whisper"
)

// maxThreads is as many as these small models can keep busy.
const maxThreads = 4

type recognizer interface {
	Transcribe(ctx context.Context, samples []float32, rough bool, names []string) (text string, closing float32, err error)
}

// An engine holds the models, inside the worker. Each function waits until its model has loaded.
type engine struct {
	recognizer func() (recognizer, error)
	voice      func() (*sherpa.Voice, error)
	detector   func() (*vad.Silero, error)
	turnModel  func() (*turnend.Model, error)
	embedder   func() (*sentence.Model, error)
}

// loadEngine returns at once. Each model loads when it is first asked for, side by side with the others.
func loadEngine(s setup) *engine {
	threads := min(runtime.GOMAXPROCS(0), maxThreads)
	library, err := sherpa.Load(s.Spec.LibDir, threads)
	if err == nil {
		err = onnx.LoadRuntime(s.Spec.LibDir)
	}
	if err != nil {
		err = fmt.Errorf("the speech engine in %s does not load (qwenaudio models pull installs it): %w", s.Spec.LibDir, err)
	}
	return &engine{
		recognizer: once(err, func() (recognizer, error) { return loadRecognizer(library, s, threads) }),
		voice:      once(err, func() (*sherpa.Voice, error) { return loadVoice(library, s) }),
		detector:   once(err, func() (*vad.Silero, error) { return vad.LoadSilero(s.Spec.VAD) }),
		turnModel:  once(err, func() (*turnend.Model, error) { return turnend.Load(s.Spec.TurnModel) }),
		embedder:   once(err, func() (*sentence.Model, error) { return sentence.Load(s.Embedder.Source, s.Embedder.Prepared) }),
	}
}

func once[T any](libraryErr error, load func() (T, error)) func() (T, error) {
	return sync.OnceValues(func() (loaded T, err error) {
		if libraryErr != nil {
			return loaded, libraryErr
		}
		return load()
	})
}

func loadRecognizer(library *sherpa.Library, s setup, threads int) (recognizer, error) {
	if s.Recognizer.Family == familySenseVoice {
		return library.SenseVoice(s.Recognizer.Source, s.Recognizer.Prepared, s.Spec.Language)
	}
	return whisper.Load(s.Recognizer.Prepared, s.Spec.Language, threads)
}

func loadVoice(library *sherpa.Library, s setup) (*sherpa.Voice, error) {
	if _, err := os.Stat(filepath.Join(s.Spec.EspeakData, "phontab")); err != nil {
		return nil, fmt.Errorf("it needs espeak-ng's data (qwenaudio models pull installs it): %w", err)
	}
	load := library.Piper
	if s.Voice.Family == familyKokoro {
		load = library.Kokoro
	}
	voice, err := load(sherpa.VoiceOptions{
		Source: s.Voice.Source, Prepared: s.Voice.Prepared,
		EspeakData: s.Spec.EspeakData, Speaker: s.Spec.Speaker, Language: s.Spec.Language,
	})
	if err != nil {
		return nil, err
	}
	// The first phrase pays for dictionaries and buffers, so it should not be the user's.
	samples, _, err := voice.Say(context.Background(), "Ready when you are.")
	if err == nil && len(samples) == 0 {
		err = errors.New("it makes no sound; the log has the reason")
	}
	return voice, err
}

func (e *engine) handle(ctx context.Context, r request) (answer reply, err error) {
	switch r.Part {
	case partRecognizer:
		model, err := e.recognizer()
		if err == nil && r.Action == actionRun {
			answer.Text, answer.Closing, err = model.Transcribe(ctx, toFloats(r.PCM), r.Rough, r.Names)
		}
		return answer, err
	case partVoice:
		voice, err := e.voice()
		if err == nil && r.Action == actionRun {
			var samples []float32
			samples, answer.Rate, err = voice.Say(ctx, r.Text)
			answer.PCM = toPCM(samples)
		}
		return answer, err
	case partEmbedder:
		model, err := e.embedder()
		if err == nil {
			answer.Vector, err = model.Embed(ctx, r.Text)
		}
		return answer, err
	case partTurnModel:
		model, err := e.turnModel()
		if err == nil && r.Action == actionRun {
			answer.Chances = make([]float32, 1)
			answer.Chances[0], err = model.Chance(ctx, toFloats(r.PCM))
		}
		return answer, err
	default:
		detector, err := e.detector()
		if err == nil && r.Action == actionRun {
			answer.Chances, answer.State, err = detector.Judge(ctx, toFloats(r.PCM), r.State)
		}
		return answer, err
	}
}

const fullScale = 32767

func toFloats(pcm []int16) []float32 {
	samples := make([]float32, len(pcm))
	for i, sample := range pcm {
		samples[i] = float32(sample) / fullScale
	}
	return samples
}

func toPCM(samples []float32) []int16 {
	pcm := make([]int16, len(samples))
	for i, sample := range samples {
		pcm[i] = int16(min(max(sample, -1), 1) * fullScale)
	}
	return pcm
}
