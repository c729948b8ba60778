package attach

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/atotto/clipboard"

	"qwenaudio/agent/git"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tmux"
)

// A Source is text that a message names as if it were a file.
type Source string

// The sources, as they are written after the @.
const (
	Pane      Source = "pane"
	Clipboard Source = "clipboard"
	Diff      Source = "diff"
)

const capturePatience = 10 * time.Second

// AllSources lists them.
func AllSources() []Source { return []Source{Pane, Clipboard, Diff} }

// Sources lists those that text names, once each. It reads nothing.
func Sources(text string) (named []Source) {
	for _, match := range mention().FindAllStringSubmatchIndex(text, -1) {
		if source := sourceIn(text, match); source != "" && !slices.Contains(named, source) {
			named = append(named, source)
		}
	}
	return named
}

// sourceIn is the source in a match of mention, if it has one. In quotes, a name is a file's.
func sourceIn(text string, match []int) Source {
	if match[4] >= 0 {
		if source := Source(strings.TrimRight(text[match[4]:match[5]], sentenceMarks)); slices.Contains(AllSources(), source) {
			return source
		}
	}
	return ""
}

// A Quote is what a source held at one moment.
type Quote struct {
	Source Source
	// From says which pane, clipboard or repository it was, where that is not plain.
	From string
	Text string
}

// File is the quote as an attachment.
func (q Quote) File() File {
	name := string(q.Source) + ".txt"
	if q.Source == Diff {
		name = "changes.diff"
	}
	return File{Name: name, MIME: "text/plain", Data: []byte(q.Text), Quote: true}
}

// Capture reads the sources, as seen from a place in tmux and the current directory.
func Capture(ctx context.Context, sources []Source, place tmux.Place) (quotes []Quote, err error) {
	ctx, cancel := context.WithTimeout(ctx, capturePatience)
	defer cancel()
	for _, source := range sources {
		quote := Quote{Source: source}
		switch source {
		case Pane:
			quote.Text, quote.From, err = lastPane(ctx, place)
		case Clipboard:
			quote.Text, quote.From, err = copied(ctx, place)
		case Diff:
			quote.Text, err = uncommitted(ctx)
		}
		if err == nil {
			err = checkText(quote.Text)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot attach %s: %w", "@"+source, err)
		}
		quotes = append(quotes, quote)
	}
	return quotes, nil
}

func checkText(text string) error {
	switch {
	case len(text) > MaxFileBytes:
		return fmt.Errorf("it is over the limit of %d MiB", MaxFileBytes>>20)
	case strings.TrimSpace(text) == "":
		return errors.New("it is empty")
	case strings.ContainsRune(text, 0):
		return errors.New("it is not text")
	}
	return nil
}

func lastPane(ctx context.Context, place tmux.Place) (text, program string, err error) {
	if !place.Inside() {
		return "", "", errors.New("this terminal is not in tmux")
	}
	screen, program, err := place.Last(ctx)
	var lines []string
	for line := range strings.Lines(screen) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n") + "\n", program, err
}

// copied is the desktop's clipboard, or where there is no desktop, as over SSH, tmux's.
func copied(ctx context.Context, place tmux.Place) (text, from string, err error) {
	read := make(chan string, 1)
	go func() {
		text, _ := clipboard.ReadAll() // its programs fail if there is no text
		read <- text
	}()
	select {
	case text = <-read:
	case <-ctx.Done():
		return "", "", errors.New("the program that holds it does not answer")
	}
	hasDesktop := runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	switch {
	case text != "", hasDesktop && !clipboard.Unsupported:
	case hasDesktop:
		err = errors.New("install wl-clipboard, xclip or xsel")
	case place.Inside():
		text, _ = place.Buffer(ctx) // so does tmux
		from = "tmux"
	case clipboard.Unsupported:
		err = errors.New("there is no desktop here, so paste the text instead")
	}
	return plain.Decode([]byte(text)), from, err
}

func uncommitted(ctx context.Context) (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	project := git.Find(dir)
	if project == "" {
		return "", errors.New("this directory is in no git repository")
	}
	diff, err := project.Uncommitted(ctx, MaxFileBytes)
	if err == nil && diff == "" {
		err = errors.New("no tracked file has changed since the last commit")
	}
	return diff, err
}
