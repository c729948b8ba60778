package doctor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/logging"
)

// A Turn is the timing of one exchange. Its stages count from the release of the talk key, or from the sending of the text.
type Turn struct {
	ID       string    `json:"turnId"`
	Released time.Time `json:"released"`
	Provider string    `json:"provider,omitempty"`
	Outcome  string    `json:"outcome"`          // done, interrupted or failed
	Origin   string    `json:"origin,omitempty"` // empty if the user began it
	// RecordedMs is the length of a spoken question.
	RecordedMs int `json:"recordedMs,omitempty"`
	// A stage that was never reached is nil.
	TranscriptMs *int      `json:"transcriptMs,omitempty"`
	FirstTokenMs *int      `json:"firstTokenMs,omitempty"`
	FirstSoundMs *int      `json:"firstSoundMs,omitempty"`
	EndMs        int       `json:"endMs"`
	Tools        []ToolRun `json:"tools"`
}

// A ToolRun is one call of a tool.
type ToolRun struct {
	Name       string `json:"tool"`
	StartMs    int    `json:"startMs"`
	DurationMs int    `json:"durationMs"`
	Failed     bool   `json:"failed,omitempty"`
}

// turnRecord is what the log's events of a turn hold.
type turnRecord struct {
	Time                            time.Time
	Event, TurnID, Provider, Origin string
	RecordedMs                      int
	HeardMs, AnswerMs, SoundMs      *int
	ToolRun
}

// Turns reads the last turns whose ids hold part from the gateway's log in dir, oldest first.
func Turns(dir, part string, most int) ([]Turn, error) {
	var ended []turnRecord
	others := map[string][]turnRecord{}
	for line, err := range logging.Backward(dir, "gateway") {
		if err != nil {
			return nil, err
		}
		var record turnRecord
		if !bytes.Contains(line, []byte(`"turnId"`)) || json.Unmarshal(line, &record) != nil || !strings.Contains(record.TurnID, part) {
			continue
		}
		if len(ended) == most && record.Time.Before(ended[most-1].released()) {
			break // past the start of the oldest
		}
		switch record.Event {
		case "turn.done", "turn.interrupted", "turn.failed":
			if len(ended) < most {
				ended = append(ended, record)
			}
		case "tool.done", "turn.heard_late":
			others[record.TurnID] = append(others[record.TurnID], record)
		}
	}
	turns := []Turn{}
	for _, record := range slices.Backward(ended) {
		turns = append(turns, record.turn(others[record.TurnID]))
	}
	return turns, nil
}

func (r turnRecord) released() time.Time {
	return r.Time.Add(-time.Duration(r.DurationMs+1) * time.Millisecond) // both were rounded down
}

func (r turnRecord) turn(others []turnRecord) Turn {
	turn := Turn{
		ID: r.TurnID, Released: r.released(), Provider: r.Provider, Outcome: strings.TrimPrefix(r.Event, "turn."), Origin: r.Origin, RecordedMs: r.RecordedMs,
		TranscriptMs: r.HeardMs, FirstTokenMs: r.AnswerMs, FirstSoundMs: r.SoundMs, EndMs: r.DurationMs, Tools: []ToolRun{},
	}
	for _, other := range others {
		if other.HeardMs != nil {
			turn.TranscriptMs = other.HeardMs
		} else {
			turn.Tools = append(turn.Tools, other.ToolRun)
		}
	}
	slices.SortFunc(turn.Tools, func(a, b ToolRun) int { return cmp.Compare(a.StartMs, b.StartMs) })
	return turn
}
