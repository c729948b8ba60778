package memory

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path/filepath"

	"github.com/aymanbagabas/go-udiff"

	"qwenaudio/internal/api"
)

// A subject is a document, or a list, which the history knows as a heading and bullets.
type subject struct {
	// File is relative if it is in the data directory, which may be moved.
	File     string `json:"file,omitempty"`
	Document string `json:"document,omitempty"`
	List     string `json:"list,omitempty"`
}

type recordKind string

const (
	changeKind recordKind = "change"
	// stateKind is the first sight of a subject, or a change of nothing but its line ends.
	stateKind  recordKind = "state"
	seenKind   recordKind = "seen"
	erasedKind recordKind = "erased"
)

// A record is one line of the history. Its edits turn the subject's last text into the next.
type record struct {
	Kind recordKind `json:"kind"`
	// ID is a change's own. For the seen and erased kinds it is the last change before them.
	ID int   `json:"id,omitempty"`
	At int64 `json:"at"`
	subject
	Origin
	Undoes int      `json:"undoes,omitempty"`
	Edits  []splice `json:"edits,omitempty"`
	Sum    string   `json:"crc32,omitempty"`
}

// An Origin says who makes a change, and from which of the user's words.
type Origin struct {
	Author string `json:"author,omitempty"`
	Words  string `json:"words,omitempty"`
	TurnID string `json:"turnId,omitempty"`
}

type splice struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	New   string `json:"text,omitempty"`
}

func (r record) apply(text string) (string, error) {
	edits := make([]udiff.Edit, len(r.Edits))
	for i, edit := range r.Edits {
		edits[i] = udiff.Edit(edit)
	}
	return udiff.Apply(text, edits)
}

func (r record) line() []byte {
	line, _ := json.Marshal(r) // plain values always encode
	return append(line, '\n')
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// A step is a record with its subject's text on either side.
type step struct {
	record
	before, after string
}

func newStep(r record, before, after string) step {
	r.Edits, r.Sum = nil, checksum(after)
	for _, edit := range lineEdits(before, after) {
		r.Edits = append(r.Edits, splice(edit))
	}
	return step{r, before, after}
}

func (s step) change() api.MemoryChange {
	change := api.MemoryChange{
		ID: s.ID, At: s.At, Document: s.Document, List: s.List, Author: s.Author, Words: s.Words, Undoes: s.Undoes,
		Diff: Diff(cmp.Or(s.List, filepath.Base(s.File)), s.before, s.after),
	}
	change.Removed, change.Added = changedLines(s.before, s.after)
	if s.List != "" {
		change.Removed, change.Added = itemsIn(change.Removed), itemsIn(change.Added)
	}
	return change
}
