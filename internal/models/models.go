// Package models finds, installs and removes what the local voice runs on: two
// engines, and a set of models in which every part can be swapped.
package models

import (
	"errors"
	"io"
	"time"

	"github.com/dustin/go-humanize"

	"qwenaudio/internal/ollama"
	"qwenaudio/internal/speech"
)

// ErrMissing means that a Pull is needed first.
var ErrMissing = errors.New("not installed")

// PullNamed takes these names for a share of the chosen set.
const (
	SpeechParts  = "speech"  // all but the LLM
	HearingParts = "hearing" // what a Choice with HearOnly needs
)

// A Choice is the user's settings. Each part, if given, replaces the set's: a
// catalog name, a Piper voice's name, a Hugging Face repository or a file in
// one, an Ollama model, or a path.
type Choice struct {
	Set                                                       string
	Recognizer, Voice, Speaker, LLM, VAD, TurnModel, Embedder string
	ExternalLLM                                               bool   // the LLM is an endpoint, so no Ollama is needed
	HearOnly                                                  bool   // only the recogniser and the voice detector are needed, as beside a cloud voice
	Language                                                  string // the user's locale: "en", "zh", ...
}

// A Kit is everything that the local voice needs in order to start.
type Kit struct {
	Set   string
	Trial bool // its LLM is only for trying things out
	// Multilingual says that its embedding model knows more than English.
	Multilingual bool
	Speech       speech.Spec
	Ollama       ollama.Options // zero with an external LLM
	LLM          string         // the model's name in that Ollama
}

// A Kind is the job that a part does.
type Kind string

// The kinds of part.
const (
	Recognizer Kind = "recognizer"
	Voice      Kind = "voice"
	LLM        Kind = "llm"
	VAD        Kind = "vad"
	TurnModel  Kind = "turn-model"
	Embedder   Kind = "embedder"
	Engine     Kind = "engine"
)

// A Part is a model or an engine, as the user sees it. Its text is safe to print.
type Part struct {
	Name      string `json:"name"`
	Kind      Kind   `json:"kind"`
	Source    string `json:"source"`
	Size      int64  `json:"size"`    // bytes to download; 0 if only the source can tell
	Licence   string `json:"licence"` // empty if only the source can tell
	Installed bool   `json:"installed"`
	InUse     bool   `json:"inUse"`
}

// An Offer is a set as it would be on this machine, with the user's swaps.
type Offer struct {
	Set         string `json:"set"`
	Summary     string `json:"summary"`
	Parts       []Part `json:"parts"`    // models, then engines
	Size        int64  `json:"size"`     // of all its parts
	Download    int64  `json:"download"` // of those still to fetch
	Installed   bool   `json:"installed"`
	Trial       bool   `json:"trial"`
	Recommended bool   `json:"recommended"`
	InUse       bool   `json:"inUse"`
}

// A Stage is what a pull is doing to Progress.Item.
type Stage string

// The stages of a pull.
const (
	Waiting     Stage = "waiting" // for another pull
	Checking    Stage = "checking"
	Installing  Stage = "installing" // an engine
	Downloading Stage = "downloading"
	Preparing   Stage = "preparing"
	Timing      Stage = "timing"
)

// Progress is the state of a pull.
type Progress struct {
	Stage       Stage
	Item        string
	Done, Total int64         // bytes of the whole pull; Total is 0 until it is known
	Remaining   time.Duration // 0 until it is known
	Stalled     bool          // nothing has arrived for a while: cancel, and pull again with Mirror
}

// PullOptions are all optional. The functions are called one at a time, and never after Pull returns.
type PullOptions struct {
	Plan     func([]Part)               // what is about to be fetched, with the sources' own sizes and licences
	Progress func(Progress)             // up to ten times a second
	Confirm  func(question string) bool // before installing outside the model directory; nil means no
	Mirror   bool                       // use MirrorHost instead of the hub
	Prompt   string                     // the system prompt to time the LLM with
	Aside    bool                       // leave the set that is used by default as it is
}

// Result is a finished pull.
type Result struct {
	Kit        Kit
	FirstToken time.Duration // 0 if the LLM was not timed
	Slow       bool          // FirstToken is over 1.5 s: offer a smaller set
	Notes      []string
}

// Options say where models are kept and where they come from.
type Options struct {
	Dir         string
	HubEndpoint string // HF_ENDPOINT
	HubToken    string // HF_TOKEN
	Log         io.Writer
}

// FormatSize writes a number of bytes for people: "294 MB".
func FormatSize(bytes int64) string { return humanize.Bytes(uint64(max(0, bytes))) }
