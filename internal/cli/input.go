package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// confirm asks a yes-or-no question. With no terminal to ask on, the answer is no.
func confirm(ctx context.Context, question string) bool {
	if !isTerminal(os.Stdin) {
		return false
	}
	fmt.Fprint(os.Stderr, lang.Text(plain.Line(question)), " [y/N] ")
	line, _ := unlessCancelled(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	return strings.HasPrefix(strings.ToLower(line), "y")
}

// unlessCancelled leaves read behind when ctx ends, since a read of standard input cannot be cancelled.
func unlessCancelled[T any](ctx context.Context, read func() (T, error)) (nothing T, _ error) {
	var value T
	finished := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		finished <- err
	}()
	select {
	case err := <-finished:
		return value, err
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

// readValue keeps a secret out of the shell's history and off the screen.
func readValue(key string) (string, error) {
	if !isTerminal(os.Stdin) {
		line, err := bufio.NewReader(io.LimitReader(os.Stdin, 1<<16)).ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return plain.Decode(line), err
	}
	fmt.Fprint(os.Stderr, key, ": ")
	defer fmt.Fprintln(os.Stderr)
	typed, err := term.ReadPassword(os.Stdin.Fd())
	return string(typed), err
}

func openInEditor(path string) error {
	cmd := textfile.Editor(path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w): set VISUAL or EDITOR", err)
	}
	return nil
}
