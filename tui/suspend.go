package tui

import (
	"io"
	"os"
	"os/signal"
	"syscall"
)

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
