package memory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// quoteMark begins each line of a summary, which tells it from what the user writes around it.
const quoteMark = "> "

var summaryHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^## \d\d:\d\d · (.+)`) })

func (s *Store) notesDir() string { return filepath.Join(s.history.dir, "memory") }

// NoteSummary adds a conversation's summary to the note of that day, less what may be a secret. said is the user's side of it.
func (s *Store) NoteSummary(now time.Time, conversation, summary string, said []string) error {
	var quoted []string
	for _, line := range chomped(discreet(plain.Text(summary), said)) {
		if line = strings.TrimSpace(line); line != "" {
			quoted = append(quoted, quoteMark+line)
		}
	}
	if len(quoted) == 0 {
		return nil
	}
	day := now.Format(time.DateOnly)
	return textfile.Update(filepath.Join(s.notesDir(), day+".md"), func(text string) (string, error) {
		lines := textfile.Lines(text)
		if len(lines) == 0 {
			lines = []string{"# " + day}
		}
		heading := []string{"", "## " + now.Format("15:04") + " · " + plain.Line(conversation), ""}
		return textfile.Join(slices.Concat(lines, heading, quoted), text), nil
	})
}

// DropSummaries takes a conversation's summaries out of the daily notes.
func (s *Store) DropSummaries(conversation string) error {
	return s.scrubNotes(func(text string) string {
		return withoutSummarised(text, func(of, _ string) bool { return of == plain.Line(conversation) })
	})
}

// withoutSummarised drops lines of a note's summaries, and the heading of a summary that it leaves empty.
func withoutSummarised(note string, unwanted func(conversation, line string) bool) string {
	var kept []string
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	for rest := textfile.Lines(note); len(rest) > 0; {
		heading := summaryHeading().FindStringSubmatch(strings.TrimSpace(rest[0]))
		if heading == nil || len(rest) < 3 || !blank(rest[1]) {
			kept, rest = append(kept, rest[0]), rest[1:]
			continue
		}
		end := 2
		for end < len(rest) && strings.HasPrefix(rest[end], quoteMark) {
			end++
		}
		left := slices.DeleteFunc(slices.Clone(rest[2:end]), func(line string) bool { return unwanted(heading[1], line) })
		if len(left) > 0 || end == 2 {
			kept = append(append(kept, rest[:2]...), left...)
		} else if last := len(kept) - 1; last >= 0 && blank(kept[last]) {
			kept = kept[:last]
		}
		rest = rest[end:]
	}
	return textfile.Join(kept, note)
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
