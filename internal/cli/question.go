package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"qwenaudio/audio"
	"qwenaudio/internal/api"
	"qwenaudio/internal/attach"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/tmux"
)

// pipeWait is how long a pipe may stay silent beside a typed question before
// we take it for one that a script merely left open.
const pipeWait = time.Second

const previewLines = 9

// A question is typed or spoken.
type question struct {
	text   string
	files  []api.Part
	speech []int16
}

func readQuestion(ctx context.Context, words []string, wav string) (question, error) {
	return unlessCancelled(ctx, func() (asked question, err error) {
		switch {
		case wav != "" && len(words) > 0:
			err = wrongCallf("give either TEXT or --audio")
		case wav != "":
			asked.speech, err = readSpeech(wav)
		default:
			// Only the user's own words name files: piped text might name any.
			if asked.files, err = readFiles(ctx, strings.Join(words, " ")); err == nil {
				asked.text, err = readText(words)
			}
		}
		return asked, err
	})
}

// readFiles shows what @pane and its like hold, and in a terminal asks before it goes on.
func readFiles(ctx context.Context, text string) ([]api.Part, error) {
	quotes, err := attach.Capture(ctx, attach.Sources(text), tmux.Here())
	if err != nil {
		return nil, err
	}
	files, _, err := attach.Read(text, quotes...)
	if err != nil || len(quotes) == 0 {
		return files, err
	}
	attended := isTerminal(os.Stdin) && isTerminal(os.Stderr)
	for _, quote := range quotes {
		if fmt.Fprintln(os.Stderr, "+", quote.Describe(len(quotes))); attended {
			fmt.Fprintln(os.Stderr, "│", strings.Join(quote.Preview(previewLines), "\n│ "))
		}
	}
	if attended && !confirm(ctx, "Send this with the question?") {
		return nil, errors.New("nothing was sent")
	}
	return files, nil
}

func readSpeech(path string) ([]int16, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	pcm, err := audio.ReadWAV(file, api.InputRate, api.MaxTurnSeconds*time.Second)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return pcm, nil
}

// readText joins the words, and then standard input if something is piped in or a word is "-".
func readText(words []string) (string, error) {
	asked := slices.Contains(words, "-")
	text := strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "-" }), " ")
	input := bufio.NewReader(os.Stdin)
	if asked || !isTerminal(os.Stdin) && (len(words) == 0 || speaksUp(input)) {
		piped, err := io.ReadAll(io.LimitReader(input, utf8.UTFMax*(api.MaxTextRunes+1)))
		if err != nil {
			return "", fmt.Errorf("standard input: %w", err)
		}
		text += "\n\n" + plain.Decode(piped)
	}
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "", wrongCallf("there is nothing to ask: give TEXT, standard input or --audio")
	case strings.ContainsRune(text, 0):
		return "", fmt.Errorf("standard input is not text: for a WAV file, use --audio -")
	case utf8.RuneCountInString(text) > api.MaxTextRunes:
		return "", fmt.Errorf("the question is over the limit of %d characters", api.MaxTextRunes)
	}
	return text, nil
}

func speaksUp(input *bufio.Reader) bool {
	spoke := make(chan bool, 1)
	go func() {
		_, err := input.Peek(1)
		spoke <- err == nil
	}()
	select {
	case ok := <-spoke:
		return ok
	case <-time.After(pipeWait):
		complain("nothing came on standard input, so it is left out: add - to wait for it")
		return false
	}
}
