package channel

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/proc"
)

// HookLimit is how long the notify command may take.
const HookLimit = 15 * time.Second

// A Hook runs the user's notify command, once for each item and one at a time.
type Hook struct {
	// Over ends a run, and those that wait.
	Over context.Context
	// Command is split into words as a shell would, and nothing in it is expanded.
	Command     string
	Environment map[string]string
	Limit       time.Duration
	// Since is the gateway's start. Earlier results were its forerunner's to tell.
	Since time.Time
	// Stay keeps the gateway from leaving until Leave, unless it already is.
	Stay  func() bool
	Leave func()
	Log   *slog.Logger

	told map[string]bool
	last chan struct{} // closes when the newest run has ended
}

// Tell leaves a result unread, since nothing says that the command reached anyone.
func (h *Hook) Tell(item Item, away bool) {
	id := item.Task.ID
	if item.Request != nil {
		id = item.Request.ID
	} else if item.Task.CompletedAt < h.Since.UnixMilli() {
		return
	}
	if !away || h.told[id] || !h.Stay() {
		return
	}
	if h.told == nil {
		h.told = map[string]bool{}
	}
	previous, done := h.last, make(chan struct{})
	h.told[id], h.last = true, done
	go func() {
		defer h.Leave()
		defer close(done)
		if previous != nil {
			<-previous
		}
		if err := h.run(h.Over, item); err != nil && h.Over.Err() == nil {
			h.Log.Warn("notify.failed", "message", err)
		}
	}()
}

// Resolved forgets a request.
func (h *Hook) Resolved(request api.Authorization) { delete(h.told, request.ID) }

func (h *Hook) run(ctx context.Context, item Item) error {
	words, err := proc.Words(h.Command)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(words[0], "~/"); ok {
		words[0] = filepath.Join(home, rest)
	}
	program := proc.LookPath(words[0], h.Environment["PATH"])
	if program == "" {
		return fmt.Errorf("%s names %s, which is not a program on the PATH", config.NotifyCommand.Name, words[0])
	}
	cmd := exec.Command(program, words[1:]...)
	// Its output is dropped: it may repeat the news, which has no place in a log.
	cmd.Dir, cmd.Env, cmd.Stdin = home, h.environment(item), strings.NewReader(item.text()+"\n")
	child, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, h.Limit)
	defer cancel()
	select {
	case <-child.Done():
		return child.Wait()
	case <-ctx.Done():
		child.Stop(time.Second)
		return fmt.Errorf("%s was stopped after %s", words[0], h.Limit)
	}
}

// environment is the gateway's, without our keys and tokens, and with the item's details.
func (h *Hook) environment(item Item) (list []string) {
	var secrets []string
	for setting := range config.All {
		if setting.Secret {
			secrets = append(secrets, setting.Names()...)
		}
	}
	for name, value := range h.Environment {
		if !slices.Contains(secrets, name) {
			list = append(list, name+"="+value)
		}
	}
	kind, status, number, request := "result", string(item.Task.Status), "", ""
	if item.Request != nil {
		kind, status, request = "request", item.Request.Status, item.Request.ID
	} else if item.Task.Kind == api.KindReminder {
		kind = "reminder"
	}
	if item.Task.Number > 0 {
		number = strconv.Itoa(item.Task.Number)
	}
	return append(list, "QWENAUDIO_KIND="+kind, "QWENAUDIO_TITLE="+plain.Line(item.Title), "QWENAUDIO_STATUS="+status,
		"QWENAUDIO_TASK="+number, "QWENAUDIO_PROJECT="+item.Task.Project, "QWENAUDIO_REQUEST="+request)
}
