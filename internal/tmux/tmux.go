// Package tmux reads and writes the panes and the status line of the user's tmux.
package tmux

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/plain"
)

const patience = 5 * time.Second

// A Place is a tmux server, and the pane that a process runs in. One that a key binding started has no pane.
type Place struct {
	Socket string `json:"socket,omitempty"`
	Pane   string `json:"pane,omitempty"`
}

// Here is where this process runs. Outside tmux it is the zero Place, whose commands go to the default server.
func Here() Place {
	socket, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	if socket == "" {
		return Place{}
	}
	return Place{socket, os.Getenv("TMUX_PANE")}
}

// Inside reports that the place is in tmux.
func (p Place) Inside() bool { return p.Socket != "" }

// Current is the pane that the user types in.
func (p Place) Current(ctx context.Context) (Place, error) {
	out, err := p.run(ctx, "", p.aim("display-message", "-p", "#{pane_id} #{socket_path}")...)
	pane, socket, _ := strings.Cut(strings.TrimSuffix(out, "\n"), " ")
	if err == nil && pane == "" {
		err = errors.New("tmux has no pane")
	}
	return Place{socket, pane}, err
}

// Last returns what the pane shows that the user was in last, other than ours, and the program that runs there.
func (p Place) Last(ctx context.Context) (text, program string, err error) {
	out, err := p.run(ctx, "", p.aim("list-panes", "-s", "-F", "#{window_active}#{window_last_flag}#{pane_active}#{pane_last} #{pane_id} #{pane_current_command}")...)
	if err != nil {
		return "", "", err
	}
	var best, pane string
	for line := range strings.Lines(out) {
		// The flags are in order of weight. With none of the first two, it is in a window that was not in view.
		if row := strings.SplitN(line, " ", 3); len(row) == 3 && row[1] != p.Pane && row[0] > best && !strings.HasPrefix(row[0], "00") {
			best, pane, program = row[0], row[1], plain.Line(row[2])
		}
	}
	if pane == "" {
		return "", "", errors.New("you have been in no other pane of this tmux session")
	}
	text, err = p.run(ctx, "", "capture-pane", "-p", "-J", "-t", pane)
	return text, program, err
}

// Buffer is what was last copied in tmux.
func (p Place) Buffer(ctx context.Context) (string, error) { return p.run(ctx, "", "show-buffer") }

// Type pastes one line into the pane. It goes through a buffer, where tmux reads no key name,
// option or separator, and is bracketed, so that an editor does not take it for commands.
func (p Place) Type(ctx context.Context, words string) error {
	buffer := "qwenaudio-" + rand.Text()
	_, err := p.run(ctx, plain.Line(words)+" ", "load-buffer", "-b", buffer, "-", ";", "paste-buffer", "-d", "-p", "-b", buffer, "-t", p.Pane)
	if err != nil {
		_, _ = p.run(ctx, "", "delete-buffer", "-b", buffer)
	}
	return err
}

// Tell shows a message in the status line. tmux draws no pane meanwhile, unless a key is pressed.
func (p Place) Tell(ctx context.Context, message string, stay time.Duration) error {
	// It is a format, and would end the command if it ended with a semicolon.
	literal := strings.NewReplacer("#", "##", "%", "%%").Replace(plain.Line(message)) + " "
	_, err := p.run(ctx, "", "display-message", "-d", strconv.FormatInt(stay.Milliseconds(), 10), "--", literal)
	return err
}

// Set gives a user option, which a status line can show, a value of ours.
func (p Place) Set(ctx context.Context, option, value string) error {
	_, err := p.run(ctx, "", "set-option", "-g", option, value)
	return err
}

// aim points a command at our pane. With none, tmux takes the session that was used last.
func (p Place) aim(command string, args ...string) []string {
	if p.Pane == "" {
		return append([]string{command}, args...)
	}
	return append([]string{command, "-t", p.Pane}, args...)
}

func (p Place) run(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	options := []string{"-u"}
	if p.Inside() {
		options = append(options, "-S", p.Socket)
	}
	cmd := exec.CommandContext(ctx, "tmux", append(options, args...)...)
	// The place may be another process's, so ours must not show through.
	cmd.Env, cmd.Stdin, cmd.WaitDelay = append(os.Environ(), "TMUX=", "TMUX_PANE="), strings.NewReader(input), time.Second
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("tmux: %s", cmp.Or(string(bytes.TrimSpace(failed.Stderr)), failed.Error()))
	}
	return string(out), err
}
