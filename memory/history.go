package memory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/textfile"
)

const (
	historyVersion = 1
	turnPatience   = 20 * time.Second
	turnRetry      = 2 * time.Millisecond
)

// A History is the record of every change to the memory of one data directory.
// All our writers take turns at it, in this process and in others.
type History struct {
	dir     string
	changed func(change api.MemoryChange, turnID string)

	mu sync.Mutex
	// header tells a file that was added to from one that was rewritten; read is how much of it records holds.
	header  string
	read    int64
	torn    bool
	records []record
	texts   map[subject]string
	lastID  int
	// told is the last change that changed has had, or that was there at the first look; -1 before then.
	told int
}

// NewHistory reads nothing yet. It calls changed, which may be nil and must not wait, for each new change.
func NewHistory(dataDir string, changed func(change api.MemoryChange, turnID string)) *History {
	return &History{dir: dataDir, changed: changed, told: -1}
}

func (h *History) path() string { return filepath.Join(h.dir, "memory-history.jsonl") }

// during runs work with the history up to date and ours alone. The system frees this lock when a process dies.
func (h *History) during(work func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	state := filepath.Join(h.dir, "state")
	if err := os.MkdirAll(state, safefile.DirMode); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), turnPatience)
	defer cancel()
	lock := flock.New(filepath.Join(state, "memory-history.flock"))
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, turnRetry); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("cannot open %s: %w; try again", h.path(), safefile.ErrBusy)
	} else if err != nil {
		return err
	}
	if err := h.catchUp(); err != nil {
		return err
	}
	if h.told < 0 || h.told > h.lastID {
		h.told = h.lastID
	}
	defer h.tell()
	return work()
}

func (h *History) tell() {
	if h.changed != nil && h.told < h.lastID {
		for step := range h.steps {
			if step.ID > h.told && step.Kind == changeKind {
				h.changed(step.change(), step.TurnID)
			}
		}
	}
	h.told = h.lastID
}

type historyHeader struct {
	Version int    `json:"version"`
	Edition string `json:"edition"`
}

func newHeader() string {
	header, _ := json.Marshal(historyHeader{historyVersion, uuid.NewString()}) // plain values always encode
	return string(header) + "\n"
}

func (h *History) reset() {
	h.header, h.read, h.torn, h.records, h.texts, h.lastID = "", 0, false, nil, map[subject]string{}, 0
}

// catchUp reads what has been added to the file.
func (h *History) catchUp() error {
	file, err := os.Open(h.path())
	if errors.Is(err, fs.ErrNotExist) {
		h.reset()
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	opening := make([]byte, len(h.header))
	if _, _ = file.ReadAt(opening, 0); h.header == "" || string(opening) != h.header || info.Size() < h.read {
		h.reset()
	}
	content, err := io.ReadAll(io.NewSectionReader(file, h.read, info.Size()-h.read))
	if err != nil {
		return err
	}
	return h.take(content)
}

// take passes over a line that is torn, or that does not follow from those before it.
func (h *History) take(content []byte) error {
	for line := range bytes.Lines(content) {
		var r record
		if h.header == "" {
			var header historyHeader
			if json.Unmarshal(line, &header) != nil || header.Version != historyVersion {
				return fmt.Errorf("%s is damaged, or from a newer qwenaudio: upgrade, or move it away to begin a new history", h.path())
			}
			h.header = string(line)
		} else if json.Unmarshal(line, &r) == nil {
			h.lastID = max(h.lastID, r.ID)
			if text, err := r.apply(h.texts[r.subject]); err == nil && (r.Sum == "" || r.Sum == checksum(text)) {
				h.records, h.texts[r.subject] = append(h.records, r), text
			}
		}
		h.read, h.torn = h.read+int64(len(line)), !bytes.HasSuffix(line, []byte("\n"))
	}
	return nil
}

func (h *History) add(r record) error {
	line := r.line()
	if h.header == "" {
		line = append([]byte(newHeader()), line...)
	} else if h.torn {
		line = append([]byte("\n"), line...)
	}
	if _, err := safefile.Append(h.path(), line); err != nil {
		return err
	}
	return h.take(line)
}

// note records that a subject now reads text. It is a change if a line differs from what was last known.
func (h *History) note(r record, text string) (api.MemoryChange, error) {
	before, known := h.texts[r.subject]
	if known && before == text {
		return api.MemoryChange{}, nil
	}
	if r.Kind = stateKind; (known || r.List != "") && r.Author != "" && textfile.Unix(before) != textfile.Unix(text) {
		r.Kind, r.ID = changeKind, h.lastID+1
	}
	done := newStep(r, before, text)
	if err := h.add(done.record); err != nil || r.Kind != changeKind {
		return api.MemoryChange{}, err
	}
	return done.change(), nil
}

// steps replays the records, oldest first.
func (h *History) steps(yield func(step) bool) {
	texts := map[subject]string{}
	for _, r := range h.records {
		before := texts[r.subject]
		texts[r.subject], _ = r.apply(before) // it was checked when it was read
		if !yield(step{r, before, texts[r.subject]}) {
			return
		}
	}
}

// rewrite replaces the file with these records.
func (h *History) rewrite(records []record) error {
	content := []byte(newHeader())
	for _, r := range records {
		content = append(content, r.line()...)
	}
	if err := safefile.Replace(h.path(), content); err != nil {
		return err
	}
	h.reset()
	return h.take(content)
}

// last is the newest record of a kind, or a zero one.
func (h *History) last(kind recordKind) record {
	for _, r := range slices.Backward(h.records) {
		if r.Kind == kind {
			return r
		}
	}
	return record{}
}
