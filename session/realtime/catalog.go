package realtime

import (
	"encoding/json"
	"regexp"
	"slices"
	"sync"

	"qwenaudio/assets"
)

// A family is the models that speak the protocol alike. A provider's first
// family, a family's first model and a model's first voice are the defaults.
type family struct {
	Provider, Label string
	IDPattern       string // tells its models that are not listed
	Models          []model
	Voices          []string // of models that list none

	Dialect     string // the shape of a session: "dashscope" or "openai"
	InputRate   int
	Transcriber string // the model to ask for, where the user's words do not come unasked
	Replay      replayForm
	Images      imageForm

	Omni          bool // has a voice setting of its own, and does not promise to take text
	Deletes       bool // an item can be taken out of the conversation
	Truncates     bool // an answer can be cut to what was heard
	LocksTurnMode bool // turn detection is fixed by the first audio
	AlwaysDetects bool // only silence ends a turn: there is no commit, and no clear
	SilentUpdates bool // a session.update may go unacknowledged

	CommitSeconds  int // the most audio to leave uncommitted; 0 is no limit
	AnswerSeconds  int // how long an answer may stall
	KeepsTurns     int
	KeepsSeconds   int // of audio; 0 is no limit
	SessionMinutes int // 0 is no limit
}

type model struct {
	ID             string
	Voices         []string
	NeedsWorkspace bool
}

// A replayForm is how earlier turns are given to a new connection.
type replayForm string

const (
	asCalls        replayForm = "calls"        // messages, calls and their outputs
	asMessages     replayForm = "messages"     // calls are told in words
	asInstructions replayForm = "instructions" // no items at all
)

// An imageForm is how a model takes images; empty if it does not.
type imageForm string

const (
	inItems  imageForm = "items"
	inBuffer imageForm = "buffer" // as small JPEGs, committed with audio
)

var families = sync.OnceValue(func() (all []family) {
	if err := json.Unmarshal(assets.Realtime, &all); err != nil {
		panic(err)
	}
	return all
})

func (f family) serves(id string) bool {
	return f.IDPattern != "" && regexp.MustCompile(f.IDPattern).MatchString(id)
}

// ProviderOf is the provider that serves model, going by the look of its id; empty if unknown.
func ProviderOf(model string) string {
	for _, f := range families() {
		if f.serves(model) {
			return f.Provider
		}
	}
	return ""
}

// lookUp finds a provider's model, or its default for an empty id. An id that is not listed is passed through.
func lookUp(provider, id string) (found family, chosen model) {
	for _, f := range families() {
		if f.Provider == provider && (found.Provider == "" || f.serves(id)) {
			found = f
		}
	}
	chosen.ID = id
	if at := slices.IndexFunc(found.Models, func(m model) bool { return m.ID == id || id == "" }); at >= 0 {
		chosen = found.Models[at]
	}
	if chosen.Voices == nil {
		chosen.Voices = found.Voices
	}
	return found, chosen
}

func modelsOf(provider string) (ids []string) {
	for _, f := range families() {
		for _, m := range f.Models {
			if f.Provider == provider {
				ids = append(ids, m.ID)
			}
		}
	}
	return ids
}
