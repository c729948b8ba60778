package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// StartTmux runs cmd in a tmux of its own, inside a Terminal. tmux passes on no key releases.
func StartTmux(tb testing.TB, cmd *exec.Cmd) *Terminal {
	tb.Helper()
	return StartTmuxAt(tb, filepath.Join(shortTempDir(tb), "tmux"), cmd)
}

// StartTmuxAt is StartTmux for a test that gives the server commands of its own.
func StartTmuxAt(tb testing.TB, socket string, cmd *exec.Cmd) *Terminal {
	tb.Helper()
	tb.Cleanup(func() { _ = exec.Command("tmux", "-S", socket, "kill-server").Run() })
	// Given one word, tmux would hand it to a shell.
	tmux := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", socket, "new-session", "env"}, cmd.Args...)...)
	tmux.Env, tmux.Dir = cmd.Env, cmd.Dir
	return StartTerminal(tb, tmux)
}
