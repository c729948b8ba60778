package session

import (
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

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const maxTitleLength = 80

// ErrNotStored means that no conversation has the id.
var ErrNotStored = errors.New("there is no stored conversation")

// Stored is a conversation as it stands on disk.
type Stored struct {
	ID        string
	Directory string
	CreatedAt int64
	Exchanges []Exchange
}

// ReadStored reads a conversation. One that was never stored has no exchanges.
func ReadStored(dir, id string) (Stored, error) {
	if CheckID(id) != nil {
		return Stored{ID: id}, nil
	}
	var past history
	j, err := openJournal(dir, id, &past)
	if err != nil {
		return Stored{}, err
	}
	return Stored{id, j.header.Directory, j.header.CreatedAt, past.exchanges}, nil
}

// Title is the user's first words.
func (s Stored) Title() string {
	for _, exchange := range s.Exchanges {
		if exchange.Origin == "" && exchange.User != "" {
			return title(exchange.User)
		}
	}
	return ""
}

func title(words string) string { return plain.Clip(plain.Line(words), maxTitleLength) }

// Recallable is the exchanges that a model may be told of again.
func (s Stored) Recallable() []Exchange {
	return slices.DeleteFunc(slices.Clone(s.Exchanges), func(e Exchange) bool { return e.void || e.Cleared })
}

// StoredID is the conversation that a file of this name holds, if any.
func StoredID(name string) (string, bool) {
	escaped, isJournal := strings.CutSuffix(name, journalSuffix)
	id, _ := url.QueryUnescape(escaped)
	return id, isJournal && CheckID(id) == nil && url.QueryEscape(id) == escaped
}

// ListStored describes every conversation, the last added to first.
func ListStored(dir string) ([]api.Conversation, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the conversations: %w", err)
	}
	list := []api.Conversation{}
	for _, entry := range entries {
		id, ok := StoredID(entry.Name())
		if info, err := entry.Info(); ok && err == nil && !info.IsDir() {
			content, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // one that cannot be read can still be deleted
			conversation := describe(content)
			conversation.ID, conversation.UpdatedAt = id, info.ModTime().UnixMilli()
			list = append(list, conversation)
		}
	}
	slices.SortStableFunc(list, func(a, b api.Conversation) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return list, nil
}

// describe decodes only the user's lines of a journal, which are a small part of it.
func describe(journal []byte) api.Conversation {
	var first header
	line, rest, _ := bytes.Cut(journal, []byte("\n"))
	_ = json.Unmarshal(line, &first) // a damaged header costs only its own fields
	conversation := api.Conversation{Directory: first.Directory, CreatedAt: first.CreatedAt}
	turns := map[string]bool{}
	for line := range bytes.Lines(rest) {
		if !bytes.Contains(line, []byte(`"`+userSaid+`"`)) {
			continue
		}
		if change, ok := readRecord(line); ok && change.Kind == userSaid {
			turns[change.TurnID] = true
			if conversation.Title == "" {
				conversation.Title = title(change.Text)
			}
		}
	}
	conversation.Turns = len(turns)
	return conversation
}

// DeleteStored removes a conversation that is not open, and its attachments.
func DeleteStored(dir, id string) error {
	if CheckID(id) != nil {
		return ErrNotStored
	}
	path := journalPath(dir, id)
	// The journal goes last, so that a deletion that fails can be tried again.
	err := os.RemoveAll(strings.TrimSuffix(path, journalSuffix) + ".files")
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNotStored
	}
	return err
}
