package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

func (s *Store) notesDir() string { return filepath.Join(s.history.dir, "memory") }

// NoteSummary adds a conversation's summary, less any line with a secret, to the note of that day.
func (s *Store) NoteSummary(now time.Time, conversation, summary string) error {
	summary = strings.TrimSpace(withoutSecrets(plain.Text(summary)))
	if summary == "" {
		return nil
	}
	day := now.Format(time.DateOnly)
	return textfile.Update(filepath.Join(s.notesDir(), day+".md"), func(text string) (string, error) {
		lines := textfile.Lines(text)
		if len(lines) == 0 {
			lines = []string{"# " + day}
		}
		heading := []string{"", "## " + now.Format("15:04") + " · " + plain.Line(conversation), ""}
		return textfile.Join(slices.Concat(lines, heading, chomped(summary)), text), nil
	})
}

// scrubNotes goes on past a note that it cannot change.
func (s *Store) scrubNotes(scrub func(text string) string) error {
	entries, err := os.ReadDir(s.notesDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		path := filepath.Join(s.notesDir(), entry.Name())
		if filepath.Ext(path) != ".md" {
			continue
		}
		if text, readErr := textfile.Read(path); readErr != nil || scrub(text) != text {
			err = errors.Join(err, textfile.Update(path, func(text string) (string, error) { return scrub(text), nil }))
		}
	}
	return err
}
