// Package speech hears and speaks with local models. They run in a worker
// process, because native code aborts on a model that it cannot read.
package speech

import "time"

// WorkerCommand is the argument on which main must call ServeWorker.
const WorkerCommand = "speech-worker"

// SampleRate is the rate of the audio that Hear takes.
const SampleRate = 16000

// A Spec names the engine and the models to run.
type Spec struct {
	LibDir     string // holds libsherpa-onnx-c-api and libonnxruntime
	EspeakData string // the espeak-ng-data folder
	Recognizer string // a Whisper or SenseVoice folder, as published
	Voice      string // a Piper .onnx file with its .onnx.json beside it, or a Kokoro folder
	Speaker    string // a name or number in a voice that has several; may be empty
	VAD        string // Silero's .onnx file; empty means the plain signal gate
	TurnModel  string // Smart Turn's .onnx file; empty means that the words alone tell when a thought is complete
	Embedder   string // a sentence-embedding model's folder; may be empty
	Language   string // "en", "zh", ...; empty means detect
	CacheDir   string // takes the converted models; sources are never written to
}

// RecognizerOnly is the Spec of a worker that hears and does nothing else.
func (s Spec) RecognizerOnly() Spec {
	return Spec{LibDir: s.LibDir, Recognizer: s.Recognizer, VAD: s.VAD, Language: s.Language, CacheDir: s.CacheDir}
}

// HearOptions let the caller follow a turn as it is spoken. The callbacks run
// in order, on the goroutine that called Hear.
type HearOptions struct {
	// Draft gets the whole text so far. A settled text covers all the speech
	// heard up to now, so it will be the result unless Speech is called again.
	Draft func(text string, settled bool)
	// Speech reports that speech began or resumed.
	Speech func()
	// EndAfter, if set, is the longest silence after speech: it ends the turn.
	// A shorter one does if the thought is complete, unless Patient is set.
	EndAfter time.Duration
	Patient  bool
	// Ended reports that a silence ended the turn, after so much of the audio. The rest was not heard.
	Ended func(after time.Duration)
	// Names are spellings to prefer, where the recogniser allows.
	Names []string
}
