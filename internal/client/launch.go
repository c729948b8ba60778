package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

const (
	launchLimit = 15 * time.Second
	// pollEvery is short because a launch takes only some 20 ms.
	pollEvery = 2 * time.Millisecond
	// relaunchAfter spaces our tries while another gateway is coming or going.
	relaunchAfter = 100 * time.Millisecond
)

// launched runs attempt, first launching the private gateway if need be. It keeps trying,
// because other clients may be launching, and the gateway leaving, at the same moment.
func (g *Gateway) launched(ctx context.Context, attempt func() error) error {
	if !g.IsPrivate() {
		return attempt()
	}
	var exited <-chan error // of the gateway that we launched
	for deadline := time.Now().Add(launchLimit); ; {
		err := g.checkCurrent(ctx)
		if err == nil {
			if err = attempt(); !untaken(err) {
				return err
			}
		}
		if time.Now().After(deadline) {
			return err
		}
		if exited == nil && errors.Is(err, ErrNotRunning) {
			if exited, err = g.launch(); err != nil {
				return fmt.Errorf("cannot launch the gateway: %w", err)
			}
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return ctx.Err()
		case err := <-exited:
			if err != nil {
				return err
			}
			exited = nil
			time.Sleep(relaunchAfter)
		}
	}
}

// untaken reports that no gateway took up a request, so that it is safe to send again.
func untaken(err error) bool {
	return errors.Is(err, ErrNotRunning) || Status(err) == http.StatusServiceUnavailable
}

// checkCurrent retires an idle gateway of an older build.
func (g *Gateway) checkCurrent(ctx context.Context) error {
	var health api.Health
	err := g.request(ctx, http.MethodGet, api.HealthPath+"?brief=true", &health)
	if err == nil && health.Details != nil && api.ThisBuild().NewerThan(health.Build) && g.Stop(ctx, true) == nil {
		return ErrNotRunning
	}
	return err
}

// launch starts an on-demand gateway. If it exits, the channel gets its complaint, or nil if it had none.
func (g *Gateway) launch() (<-chan error, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A nameless file, not a pipe, which would break when we exit.
	complaints, err := safefile.Nameless(g.dirs.Run())
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "gateway", "--on-demand")
	cmd.Stderr = complaints
	ended, err := proc.Detach(cmd)
	if err != nil {
		complaints.Close()
		return nil, err
	}
	exited := make(chan error, 1)
	go func() {
		defer complaints.Close()
		err := <-ended
		if err == nil || cmd.ProcessState.ExitCode() == api.ExitTaken {
			exited <- nil
			return
		}
		said, _ := io.ReadAll(io.NewSectionReader(complaints, 0, 1000))
		if reason := strings.TrimPrefix(strings.TrimSpace(string(said)), "qwenaudio: "); reason != "" {
			err = errors.New(reason)
		}
		exited <- fmt.Errorf("the gateway did not start: %w", err)
	}()
	return exited, nil
}
