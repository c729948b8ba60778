package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

const (
	storeVersion = 1
	// journalShare is the part of tasks.json that the journal must reach before that is rewritten,
	// so that a change costs the same however many tasks there are.
	journalShare = 16
)

// A store is tasks.json, which is the Node edition's too, and a directory of ours beside it.
// A change is appended to a journal there, and folded into tasks.json later.
type store struct {
	path, dir string
	// head is tasks.json without its tasks.
	head                    map[string]json.RawMessage
	listBytes, journalBytes int
	// seen is tasks.json as we last read or wrote it; nil if there was none.
	seen fs.FileInfo
	// ceded says that another program has written it since, so that we no longer do.
	ceded bool
}

func newStore(path string) *store {
	return &store{path: path, dir: strings.TrimSuffix(path, ".json") + ".d", head: map[string]json.RawMessage{}}
}

func (s *store) journal() string { return filepath.Join(s.dir, "journal.jsonl") }

func (s *store) archive() string { return filepath.Join(s.dir, "archive.jsonl") }

func newerError(path string) error {
	return fmt.Errorf("%s was written by a newer release: upgrade qwenaudio", path)
}

// A corruption is why a file cannot be read as tasks.
type corruption struct{ error }

// load returns the listed tasks, and the next free number. A corrupt file is set aside, with a warning.
func (s *store) load() (records []*record, next int, warning string, err error) {
	records, err = s.readList()
	if cause, ok := errors.AsType[corruption](err); ok {
		aside := fmt.Sprintf("%s.corrupt-%d", s.path, time.Now().UnixMilli())
		warning = fmt.Sprintf("%s could not be read (%v), and was set aside as %s", s.path, cause, filepath.Base(aside))
		if err = os.Rename(s.path, aside); err == nil {
			err = readLines(s.archive(), func(r *record) bool { next = max(next, r.Number+1); return true })
		}
	}
	if err != nil {
		return nil, 0, "", err
	}
	_ = json.Unmarshal(s.head["nextNumber"], &next) // the Node edition keeps none
	at := make(map[string]int, len(records))
	for i, r := range records {
		at[r.ID] = i
	}
	err = readLines(s.journal(), func(r *record) bool {
		s.journalBytes += len(r.stored)
		if i, known := at[r.ID]; known {
			records[i] = r
		} else {
			at[r.ID], records = len(records), append(records, r)
		}
		return true
	})
	return records, max(next, 1), warning, err
}

func (s *store) readList() ([]*record, error) {
	s.seen, _ = os.Stat(s.path)
	content, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var head map[string]json.RawMessage
	var version int
	var tasks []json.RawMessage
	if err := fastjson.Unmarshal([]byte(plain.Decode(content)), &head); err != nil {
		return nil, corruption{err}
	}
	if _ = json.Unmarshal(head["version"], &version); version > storeVersion {
		return nil, newerError(s.path)
	}
	if fastjson.Unmarshal(head["tasks"], &tasks) != nil || version != storeVersion {
		return nil, corruption{errors.New("it has no version or no list of tasks")}
	}
	records := make([]*record, len(tasks))
	for i, stored := range tasks {
		if records[i], err = decodeRecord(stored); err != nil {
			return nil, corruption{err}
		}
	}
	delete(head, "tasks")
	s.head, s.listBytes = head, len(content)
	return records, nil
}

// put returns once the records are on disk.
func (s *store) put(records ...*record) error {
	for _, r := range records {
		if err := r.encode(); err != nil {
			return err
		}
	}
	if err := appendLines(s.journal(), records...); err != nil {
		return err
	}
	for _, r := range records {
		s.journalBytes += len(r.stored)
	}
	return nil
}

// due reports whether the journal is worth folding.
func (s *store) due() bool { return s.journalBytes*journalShare > s.listBytes }

// overwritten reports a tasks.json that is not the one we know. The Node edition takes no lock on it.
func (s *store) overwritten() bool {
	now, err := os.Stat(s.path)
	return err == nil && (s.seen == nil || !now.ModTime().Equal(s.seen.ModTime()) || now.Size() != s.seen.Size())
}

// fold rewrites tasks.json, and empties the journal.
func (s *store) fold(records []*record, next int) error {
	if s.ceded {
		return nil
	}
	if s.ceded = s.overwritten(); s.ceded {
		// The next start lays the journal over the other program's list, so neither's tasks are lost.
		return cmp.Or(appendLines(s.journal(), records...),
			fmt.Errorf("another program is writing %s, so ours are kept beside it: stop that gateway, or give it a file of its own", s.path))
	}
	tasks := make([]json.RawMessage, len(records))
	for i, r := range records {
		tasks[i] = r.stored
	}
	file := map[string]any{}
	for name, value := range s.head {
		file[name] = value
	}
	file["version"], file["nextNumber"], file["tasks"] = storeVersion, next, tasks
	content, err := json.MarshalIndent(file, "", "  ")
	if err == nil {
		err = safefile.Replace(s.path, append(content, '\n'))
	}
	if err != nil {
		return err
	}
	s.seen, _ = os.Stat(s.path)
	s.listBytes, s.journalBytes = len(content), 0
	if err := os.Remove(s.journal()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// A line is one of the journal or the archive. The last one of an id counts.
type line struct {
	Version int             `json:"version"`
	Task    json.RawMessage `json:"task"`
}

func appendLines(path string, records ...*record) error {
	content := bytes.NewBufferString("\n") // ends a line that a crash has torn
	for _, r := range records {
		if err := json.NewEncoder(content).Encode(line{storeVersion, r.stored}); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), safefile.DirMode); err != nil {
		return err
	}
	return safefile.AppendSynced(path, content.Bytes())
}

// readLines passes over a torn line.
func readLines(path string, yield func(*record) bool) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	for lines := bufio.NewReader(file); err == nil; {
		var text []byte
		var entry line
		text, err = lines.ReadBytes('\n')
		if _ = json.Unmarshal(text, &entry); entry.Version > storeVersion {
			return newerError(path)
		}
		if r, torn := decodeRecord(entry.Task); torn == nil && !yield(r) {
			return nil
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
