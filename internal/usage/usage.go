// Package usage keeps a line for every call of a model and for every turn's audio time, and sums them.
package usage

import (
	"encoding/json"
	"strings"
	"time"

	"qwenaudio/internal/safefile"
)

const speechVersion = 1

// Tokens are what a call used. The audio and cached ones are parts of the totals.
type Tokens struct {
	Input       int `json:"inputTokens"`
	Output      int `json:"outputTokens"`
	InputAudio  int `json:"inputAudioTokens,omitempty"`
	OutputAudio int `json:"outputAudioTokens,omitempty"`
	Cached      int `json:"cachedTokens,omitempty"`
}

// A Call is one line of the file.
type Call struct {
	At       time.Time `json:"at"`
	Role     string    `json:"role"` // what the model was used as: "voice"
	Provider string    `json:"provider"`
	Model    string    `json:"model"`
	Tokens
}

// Record appends call to the file at path.
func Record(path string, call Call) error { return appendLine(path, call) }

// AudioTime is the sound that went to a voice, and that came from it.
type AudioTime struct {
	HeardMs  int `json:"heardMs,omitempty"`
	SpokenMs int `json:"spokenMs,omitempty"`
}

// A Speech is one turn's audio time. It has a file of its own, since every line of the other counts as a call.
type Speech struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Role     string    `json:"role"`
	Provider string    `json:"provider"`
	Model    string    `json:"model"`
	AudioTime
}

// RecordSpeech appends speech to the file that goes with the one at path.
func RecordSpeech(path string, speech Speech) error {
	speech.Version = speechVersion
	return appendLine(speechFile(path), speech)
}

func speechFile(calls string) string { return strings.TrimSuffix(calls, ".jsonl") + "-audio.jsonl" }

func appendLine(path string, value any) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = safefile.Append(path, append(line, '\n'))
	}
	return err
}
