package session

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"qwenaudio/internal/safefile"
)

const (
	journalVersion = 1
	journalSuffix  = ".jsonl"
	// maxIDBytes keeps an escaped id within any file system's limit on names.
	maxIDBytes = 80
)

// A header is a journal's first line.
type header struct {
	Version   int    `json:"version"`
	ID        string `json:"id"`
	Directory string `json:"directory"` // where the conversation began
	CreatedAt int64  `json:"createdAt"`
}

// A journal stores a conversation as it happens, one record to a line. It is
// only ever appended to, so a crash can cost no more than the line being written.
type journal struct {
	path    string
	header  header
	started bool   // the file has its header
	torn    bool   // its last line has no end
	pending record // answer text, held until a sentence ends
}

// CheckID says why id cannot name a conversation.
func CheckID(id string) error {
	if id == "" || len(id) > maxIDBytes {
		return fmt.Errorf("a session id must have 1 to %d bytes", maxIDBytes)
	}
	return nil
}

func journalPath(dir, id string) string { return filepath.Join(dir, url.QueryEscape(id)+journalSuffix) }

// openJournal replays a stored conversation into past. A new one has no file until something is said.
func openJournal(dir, id string, past *history) (*journal, error) {
	j := &journal{
		path:   journalPath(dir, id),
		header: header{Version: journalVersion, ID: id, CreatedAt: time.Now().UnixMilli()},
	}
	content, err := os.ReadFile(j.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(content) == 0 {
		return j, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the conversation: %w", err)
	}
	j.started, j.torn = true, !bytes.HasSuffix(content, []byte("\n"))
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	if json.Unmarshal(first, &j.header) == nil && j.header.Version > journalVersion {
		return nil, fmt.Errorf("%s was written by a newer qwenaudio: upgrade to open it", j.path)
	}
	for line := range bytes.Lines(rest) {
		if change, ok := readRecord(line); ok {
			past.apply(change)
		}
	}
	return j, nil
}

// readRecord passes over a damaged line. With the standard decoder, a long conversation takes twice as long to open.
func readRecord(line []byte) (change record, ok bool) {
	err := fastjson.Unmarshal(line, &change)
	return change, err == nil && change.whole()
}

func (r record) whole() bool {
	return r.TurnID != "" && (r.Call != nil || r.Kind != toolCalled && r.Kind != toolReturned)
}

func (j *journal) add(change record) error {
	if change.Kind != answerGrew {
		return errors.Join(j.flush(), j.write(change))
	}
	change.Text = j.pending.Text + change.Text
	j.pending = change
	if strings.ContainsAny(change.Text, ".!?\n。！？") {
		return j.flush()
	}
	return nil
}

func (j *journal) flush() error {
	pending := j.pending
	j.pending = record{}
	if pending.Text == "" {
		return nil
	}
	return j.write(pending)
}

func (j *journal) write(change record) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	if j.torn {
		lines.WriteByte('\n')
	}
	if !j.started {
		if err := os.MkdirAll(filepath.Dir(j.path), safefile.DirMode); err != nil {
			return err
		}
		_ = encoder.Encode(j.header) // plain structs always encode
	}
	_ = encoder.Encode(change)
	written, err := safefile.Append(j.path, lines.Bytes())
	if written > 0 {
		j.started, j.torn = true, written < lines.Len()
	}
	return err
}

// Latest is the id of the conversation last added to among those begun in directory; empty if there is none.
func Latest(dir, directory string) string {
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), journalSuffix) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int {
		return cmp.Or(b.ModTime().Compare(a.ModTime()), strings.Compare(a.Name(), b.Name()))
	})
	for _, file := range files {
		if first := readHeader(filepath.Join(dir, file.Name())); first.Directory == directory {
			return first.ID
		}
	}
	return ""
}

func readHeader(path string) (first header) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_ = json.NewDecoder(bufio.NewReader(file)).Decode(&first) // a damaged one matches no directory
	}
	return first
}
