// Package usage keeps a line for every call of a model.
package usage

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/safefile"
)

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
func Record(path string, call Call) error {
	line, err := json.Marshal(call)
	if err == nil {
		_, err = safefile.Append(path, append(line, '\n'))
	}
	return err
}

// A Total sums one model's calls on one local day.
type Total struct {
	Day   string `json:"day"`
	Model string `json:"model"`
	Calls int    `json:"calls"`
	Tokens
}

// Totals sums the file at path, oldest day first. A line that a crash tore is passed over.
func Totals(path string) ([]Total, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	totals := map[[2]string]Total{}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var call Call
		if json.Unmarshal(lines.Bytes(), &call) != nil {
			continue
		}
		key := [2]string{call.At.Local().Format(time.DateOnly), call.Model}
		sum := totals[key]
		totals[key] = Total{key[0], key[1], sum.Calls + 1, Tokens{
			sum.Input + call.Input, sum.Output + call.Output,
			sum.InputAudio + call.InputAudio, sum.OutputAudio + call.OutputAudio, sum.Cached + call.Cached,
		}}
	}
	return slices.SortedFunc(maps.Values(totals), func(a, b Total) int {
		return cmp.Or(strings.Compare(a.Day, b.Day), strings.Compare(a.Model, b.Model))
	}), lines.Err()
}
