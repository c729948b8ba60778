package memory

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

// An Outcome is what a reconciliation did. It holds none of the memory's text.
type Outcome struct {
	// Reason is why nothing was written.
	Reason    string            `json:"reason,omitempty"`
	Documents []string          `json:"documents,omitempty"`
	Changed   int               `json:"changed,omitempty"`
	Before    map[string]string `json:"beforeRevisions,omitempty"`
	After     map[string]string `json:"afterRevisions,omitempty"`

	edits int
}

func (o *Outcome) count(p patch) {
	name := p.document.name
	if !slices.Contains(o.Documents, name) {
		o.Documents, o.Before[name] = append(o.Documents, name), Revision(p.before)
	}
	o.After[name] = Revision(p.after)
	if o.Changed++; !p.appended {
		o.edits++
	}
}

// Audit adds a reconciliation's outcome, or its failure, to memory-audit.jsonl.
func (s *Store) Audit(runtimeDir string, outcome Outcome, failure error) error {
	line := struct {
		At    string `json:"at"`
		Op    string `json:"op"`
		Owner string `json:"ownerId"`
		Outcome
		Edits    *int   `json:"edits,omitempty"`
		Appended *bool  `json:"appended,omitempty"`
		Error    string `json:"error,omitempty"`
	}{At: isoTime(time.Now()), Op: "skip", Owner: s.lists.owner, Outcome: outcome}
	if failure != nil {
		line.Op, line.Error = "error", plain.Clip(plain.Line(failure.Error()), 300)
	} else if outcome.Changed > 0 {
		line.Op, line.Edits, line.Appended = "patch", &outcome.edits, new(outcome.Changed > outcome.edits)
	}
	encoded, _ := json.Marshal(line) // plain values always encode
	_, err := safefile.Append(filepath.Join(runtimeDir, "memory-audit.jsonl"), append(encoded, '\n'))
	return err
}
