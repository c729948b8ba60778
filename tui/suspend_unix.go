//go:build unix

package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
)

// forwardSuspend lets the program restore the terminal before another process's SIGTSTP stops it.
func forwardSuspend(ctx context.Context, program *tea.Program) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTSTP)
	go func() {
		for {
			select {
			case <-signals:
				program.Send(suspendMsg{})
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { signal.Stop(signals) }
}

func (m *root) suspend() tea.Cmd {
	m.talk.Pause()
	return tea.Exec(suspension{}, nil)
}

// A suspension stops the job until the shell resumes it; tea.Exec hands the terminal
// over meanwhile. tea.Suspend will not do, since it raises the SIGTSTP that we catch.
type suspension struct{}

func (suspension) Run() error {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	if err := syscall.Kill(0, syscall.SIGSTOP); err != nil {
		return err
	}
	<-resumed
	return nil
}

func (suspension) SetStdin(io.Reader)  {}
func (suspension) SetStdout(io.Writer) {}
func (suspension) SetStderr(io.Writer) {}
