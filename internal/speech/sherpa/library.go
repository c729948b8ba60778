// Package sherpa runs voices and SenseVoice on sherpa-onnx. The library ends the
// process on a model that it cannot read, so only a worker process may load it.
package sherpa

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/speech/onnx"
)

// Version is the only release that will do: our structs mirror its c-api.h.
const Version = "1.13.8"

const settingsFile = "session.conf"

// unused stands for the rest of a C struct, where zero means the default.
type unused [4096]byte

// A Library is the loaded sherpa-onnx.
type Library struct {
	threads int32

	createRecognizer func(*recognizerConfig) uintptr
	createStream     func(recognizer uintptr) uintptr
	acceptWaveform   func(stream uintptr, rate int32, samples *float32, count int32)
	decodeStream     func(recognizer, stream uintptr)
	streamResult     func(stream uintptr) *recognizerResult
	destroyResult    func(*recognizerResult)
	destroyStream    func(stream uintptr)

	createVoice  func(*voiceConfig) uintptr
	generate     func(voice uintptr, text string, config *generationConfig, callback, argument uintptr) *generatedAudio
	destroyAudio func(*generatedAudio)
}

// Load opens the library in dir. Each model will run on this many threads.
func Load(dir string, threads int) (*Library, error) {
	handle, err := open(onnx.LibraryPath(dir, "sherpa-onnx-c-api"))
	if err != nil {
		return nil, err
	}
	var version func() string
	if err := bind(handle, "GetVersionStr", &version); err != nil {
		return nil, err
	}
	if found := version(); found != Version {
		return nil, fmt.Errorf("it is sherpa-onnx %s, and only %s will do", found, Version)
	}
	l := &Library{threads: int32(threads)}
	for name, function := range map[string]any{
		"CreateOfflineRecognizer":         &l.createRecognizer,
		"CreateOfflineStream":             &l.createStream,
		"AcceptWaveformOffline":           &l.acceptWaveform,
		"DecodeOfflineStream":             &l.decodeStream,
		"GetOfflineStreamResult":          &l.streamResult,
		"DestroyOfflineRecognizerResult":  &l.destroyResult,
		"DestroyOfflineStream":            &l.destroyStream,
		"CreateOfflineTts":                &l.createVoice,
		"OfflineTtsGenerateWithConfig":    &l.generate,
		"DestroyOfflineTtsGeneratedAudio": &l.destroyAudio,
	} {
		if err := bind(handle, name, function); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func bind(library uintptr, name string, function any) error {
	address, err := symbol(library, "SherpaOnnx"+name)
	if err == nil {
		purego.RegisterFunc(function, address)
	}
	return err
}

// writeSettings saves the runtime's settings in dir, as the library takes them only from a file.
func writeSettings(dir string, more ...string) error {
	settings := append(more, "SessionConfig."+onnx.StopSpinning+"=1", "EnableMemPattern=0", "")
	return safefile.Replace(filepath.Join(dir, settingsFile), []byte(strings.Join(settings, "\n")))
}

// provider selects the CPU, with the settings in dir.
func provider(dir string) *byte { return cString("cpu:" + filepath.Join(dir, settingsFile)) }

func cString(s string) *byte { return &append([]byte(s), 0)[0] }
