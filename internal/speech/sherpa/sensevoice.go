package sherpa

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"
)

const recognizerRate = 16000

var errRefused = errors.New("sherpa-onnx refused it; the log has the reason")

type recognizerConfig struct {
	rate, features int32
	_              [5]*byte // transducer, Paraformer, NeMo
	_              struct { // Whisper
		_ [4]*byte
		_ [3]int32
	}
	_               *byte // TDNN
	tokens          *byte
	threads, _      int32
	provider        *byte
	_               [4]*byte
	model, language *byte // SenseVoice
	punctuate       int32
	_               unused
}

type recognizerResult struct{ text *byte }

// modelIn is the model file of a folder published for sherpa-onnx, or "".
// The first name that exists wins.
func modelIn(dir string, names ...string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func senseVoiceModel(dir string) string { return modelIn(dir, "model.int8.onnx", "model.onnx") }

// IsSenseVoice reports whether dir has the files of a SenseVoice model.
func IsSenseVoice(dir string) bool {
	return senseVoiceModel(dir) != "" && exists(filepath.Join(dir, "tokens.txt"))
}

// PrepareSenseVoice checks the model in source, and writes to target what else it needs.
func PrepareSenseVoice(source, target string) error {
	metadata, err := readMetadata(senseVoiceModel(source))
	if err != nil {
		return err
	}
	if metadata["model_type"] != "sense_voice_ctc" {
		return errors.New("it is neither SenseVoice nor a Whisper in safetensors")
	}
	return writeSettings(target)
}

// A SenseVoice is a loaded recogniser. Several goroutines may use it at once.
type SenseVoice struct {
	library *Library
	handle  uintptr
}

// SenseVoice loads a prepared model. It detects the language unless given one that it knows.
func (l *Library) SenseVoice(source, prepared, language string) (*SenseVoice, error) {
	if !slices.Contains([]string{"zh", "en", "ja", "ko", "yue"}, language) {
		language = "auto"
	}
	handle := l.createRecognizer(&recognizerConfig{
		rate: recognizerRate, features: 80, threads: l.threads, provider: provider(prepared),
		model: cString(senseVoiceModel(source)), tokens: cString(filepath.Join(source, "tokens.txt")),
		language: cString(language), punctuate: 1,
	})
	if handle == 0 {
		return nil, errRefused
	}
	return &SenseVoice{l, handle}, nil
}

// Transcribe recognises 16 kHz audio. It has no rough mode, takes no names,
// tells no chances, and once begun it cannot be stopped.
func (s *SenseVoice) Transcribe(ctx context.Context, samples []float32, _ bool, _ []string) (text string, closing float32, err error) {
	if err := ctx.Err(); err != nil {
		return "", 0, err
	}
	l := s.library
	stream := l.createStream(s.handle)
	defer l.destroyStream(stream)
	l.acceptWaveform(stream, recognizerRate, unsafe.SliceData(samples), int32(len(samples)))
	l.decodeStream(s.handle, stream)
	result := l.streamResult(stream)
	defer l.destroyResult(result)
	return strings.TrimSpace(goString(result.text)), 0, nil
}
