package speech

import "qwenaudio/internal/speech/vad"

// The worker reads gob-encoded requests from one pipe and writes replies
// to the next. Its standard output and error belong to the native libraries.
const (
	requestsPipe = iota
	repliesPipe
)

// A setup is the first message to the worker.
type setup struct {
	Spec                        Spec
	Recognizer, Voice, Embedder model
}

// A part is one of the worker's models.
type part int

const (
	partRecognizer part = iota
	partVoice
	partDetector
	partEmbedder
	partTurnModel
)

// name is what errors call a part.
func (s Spec) name(p part) string {
	switch p {
	case partVoice:
		return "the voice " + s.Voice
	case partDetector:
		return "the voice detector " + s.VAD
	case partEmbedder:
		return "the embedding model " + s.Embedder
	case partTurnModel:
		return "the end-of-turn model " + s.TurnModel
	default:
		return "the speech recogniser " + s.Recognizer
	}
}

// An action is what a request asks of a part.
type action int

const (
	actionRun    action = iota
	actionAwait         // reply once it has loaded
	actionCancel        // stop the request with this ID
)

// Requests run side by side, so one that was cancelled holds up no other.
type request struct {
	ID     uint64
	Part   part
	Action action
	PCM    []int16         // for the recogniser, the detector and the end-of-turn model
	Rough  bool            // for the recogniser: speed matters more than errors
	Names  []string        // for the recogniser: spellings to prefer
	Text   string          // for the voice and the embedder
	State  vad.SileroState // for the detector
}

type reply struct {
	ID      uint64
	Error   string
	Text    string  // from the recogniser
	Closing float32 // from the recogniser, if it tells: how sure it is of the last mark or word
	PCM     []int16 // from the voice
	Rate    int
	Chances []float32 // from the detector and the end-of-turn model
	State   vad.SileroState
	Vector  []float32 // from the embedder
}
