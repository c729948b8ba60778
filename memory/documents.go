// Package memory holds what the assistant knows between conversations: three
// Markdown documents and the named lists, with the history of their changes.
package memory

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// The most characters that each document may hold, and that a model is given of it.
const (
	assistantLimit = 4000
	userLimit      = 6000
	factsLimit     = 8000
)

// Paths locate the documents.
type Paths struct{ Assistant, User, Facts string }

// PathsOf is where the settings put the documents.
func PathsOf(settings config.Values) Paths {
	return Paths{settings.Get(config.AssistantPath), settings.Get(config.UserPath), settings.Get(config.MemoryPath)}
}

// Documents hold what each file says, without its comments and empty headings.
type Documents struct {
	Assistant string // who the assistant is
	User      string // the user's standing directions
	Facts     string // what is known about the user
}

// Read reads the documents afresh, so that an edit reaches the next turn. A missing file is empty.
func Read(paths Paths) (Documents, error) {
	assistant, assistantErr := read(paths.Assistant, assistantLimit)
	user, userErr := read(paths.User, userLimit)
	facts, factsErr := read(paths.Facts, factsLimit)
	return Documents{assistant, user, facts}, errors.Join(assistantErr, userErr, factsErr)
}

func read(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, textfile.MaxBytes))
	if err != nil {
		return "", err
	}
	text := []rune(substance(plain.Text(plain.Decode(content))))
	if len(text) > limit {
		return string(text[:limit]), fmt.Errorf("%s is too long: only its first %d characters reach the model", path, limit)
	}
	// What can be made out is still of use, and the user learns why nothing can be added.
	_, _, err = textfile.Decode(path, content)
	return string(text), err
}

var (
	comments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<!--.*?-->`) })
	titles   = map[string]bool{"# ASSISTANT": true, "# USER": true, "# MEMORY": true}
)

// substance drops what tells a model nothing, since on a CPU every token of the prompt slows every answer.
func substance(markdown string) string {
	var kept, headings []string // headings wait until something stands under them
	for line := range strings.Lines(comments().ReplaceAllString(markdown, "")) {
		line = strings.TrimRight(line, " \t\n")
		switch level := headingLevel(line); {
		case line == "" || titles[line]:
		case level > 0:
			for len(headings) > 0 && headingLevel(headings[len(headings)-1]) >= level {
				headings = headings[:len(headings)-1]
			}
			headings = append(headings, line)
		default:
			kept = append(append(kept, headings...), line)
			headings = nil
		}
	}
	return strings.Join(kept, "\n")
}

func headingLevel(line string) int {
	title := strings.TrimLeft(line, "#")
	if !strings.HasPrefix(title, " ") {
		return 0
	}
	return len(line) - len(title)
}
