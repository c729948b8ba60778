package recall

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	// settling is the coarsest clock of a file system. Within it, a file can change again and keep its times.
	settling     = 2 * time.Second
	maxNoteBytes = 8 << 20

	userLabel      = "User: "
	assistantLabel = "Assistant: "
)

// A Source is something that is read again whenever its Stamp changes, or is empty.
type Source struct {
	Key, Stamp string
	// Changed puts the oldest first in the index, so that a higher id means a later passage.
	Changed int64
	Read    func() ([]api.Recollection, error)
}

type fileStat struct {
	size, modified int64
	// touched is a time that no editor or backup can set back, where the system keeps one.
	touched int64
}

// Files makes a source of each wanted file in dir.
func Files(dir string, wanted func(name string) bool, read func(name string) ([]api.Recollection, error)) ([]Source, error) {
	folder, err := os.Open(dir + "/.") // never a pipe, which would block
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	sources, settled := make([]Source, 0, len(names)), time.Now().Add(-settling).UnixNano()
	for _, name := range names {
		if !wanted(name) {
			continue
		}
		stat, regular := statIn(folder, name)
		if !regular {
			continue
		}
		source := Source{Key: filepath.Base(dir) + "/" + name, Changed: stat.modified, Read: func() ([]api.Recollection, error) { return read(name) }}
		if stat.touched < settled {
			source.Stamp = strconv.FormatInt(stat.touched, 36) + " " + strconv.FormatInt(stat.size, 36)
		}
		sources = append(sources, source)
	}
	return sources, err
}

// Dialogue is the text of a turn. Either side may be empty.
func Dialogue(words, answer string) string {
	var text string
	if words != "" {
		text = userLabel + words + "\n"
	}
	if answer != "" {
		text += assistantLabel + answer
	}
	return text
}

// Notes are the daily notes in dir: the Markdown files whose names begin with a date.
func Notes(dir string) ([]Source, error) {
	isNote := func(name string) bool { return strings.HasSuffix(name, ".md") && !noteDay(name).IsZero() }
	return Files(dir, isNote, func(name string) ([]api.Recollection, error) {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && info.Size() > maxNoteBytes {
			return nil, fmt.Errorf("%s is over the limit of %d MiB: split it", path, maxNoteBytes>>20)
		}
		content, err := os.ReadFile(path)
		return paragraphs(name, plain.Decode(content)), err
	})
}

// noteDay is in UTC, since a note's day is the same in every zone.
func noteDay(name string) time.Time {
	day, _ := time.Parse(time.DateOnly, name[:min(len(name), len(time.DateOnly))])
	return day
}

// paragraphs cuts a note at blank lines and headings. Each part is titled by the heading above it.
func paragraphs(name, note string) (parts []api.Recollection) {
	part := api.Recollection{Kind: api.InNote, Source: name, At: noteDay(name).UnixMilli()}
	var body []string
	bare := false // the heading has nothing under it so far
	finish := func() {
		if part.Text = strings.Join(body, "\n"); len(body) > 0 {
			parts, body, bare = append(parts, part), nil, false
		}
	}
	finishSection := func() {
		if finish(); bare && !strings.HasPrefix(name, part.Title) {
			body = []string{part.Title}
			finish()
		}
	}
	for number, line := range strings.Split(note, "\n") {
		heading, isHeading := strings.CutPrefix(strings.TrimLeft(line, "#"), " ")
		switch {
		case isHeading && line[0] == '#':
			finishSection()
			part.Title, part.Place, bare = strings.TrimSpace(heading), strconv.Itoa(number+1), true
		case strings.TrimSpace(line) == "":
			finish()
		default:
			if len(body) == 0 {
				part.Place = strconv.Itoa(number + 1)
			}
			body = append(body, strings.TrimPrefix(line, "> "))
		}
	}
	finishSection()
	return parts
}
