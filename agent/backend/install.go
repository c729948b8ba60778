package backend

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

func errNoNPM(p program) error {
	return failf(codeNotInstalled, "%s comes from npm, which is not on the PATH: install Node.js", p.Command)
}

// download installs our own copy of a program, whole or not at all. It needs no privileges, and replaces nothing of the user's.
func (w World) download(ctx context.Context, p program, progress io.Writer) error {
	npm := w.lookPath("npm")
	if npm == "" {
		return errNoNPM(p)
	}
	dir := w.private("programs", p.Command)
	if err := os.MkdirAll(filepath.Dir(dir), safefile.DirMode); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := w.locate(p); err == nil { // whoever held the lock got it
		return nil
	}
	partial := dir + ".partial"
	defer os.RemoveAll(partial)
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	var output tail
	env := w.share()
	cmd := exec.Command(npm, "install", "--prefix", partial, "--engine-strict", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
	cmd.Args, cmd.Env, cmd.Dir = append(cmd.Args, p.Packages...), env.list(), filepath.Dir(dir)
	cmd.Stdout = io.MultiWriter(&output, progress)
	cmd.Stderr = cmd.Stdout
	if err := run(ctx, cmd); err != nil {
		return failf(codeNotInstalled, "npm could not install %s (%v): %s", p.Packages[0], err, output.last(env))
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

// run runs cmd to its end, or to that of ctx.
func run(ctx context.Context, cmd *exec.Cmd) error {
	child, err := proc.Start(cmd)
	if err != nil {
		return fmt.Errorf("cannot run %s: %w", cmd.Path, err)
	}
	defer context.AfterFunc(ctx, func() { child.Stop(stopGrace) })()
	return child.Wait()
}
