package backend

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"qwenaudio/config"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

// ErrDeclined is Install's error when the user will not have a script run.
var ErrDeclined = errors.New("nothing was installed")

// Install gets what is missing of a backend. Where that takes its maker's script, it asks agree first.
func Install(ctx context.Context, w World, id string, progress io.Writer, agree func(script string) bool) error {
	e := entryNamed(id)
	switch {
	case e == nil:
		return failf(codeConfig, "there is no backend called %q: choose from %s", id, strings.Join(IDs(), ", "))
	case e.ID == generic:
		return failf(codeConfig, "acp is an agent of your own: install it yourself, and set %s", config.ACPCommand.Name)
	}
	for _, p := range []*program{&e.Program, e.Adapter} {
		if p == nil {
			continue
		}
		_, err := w.locate(*p)
		switch {
		case codeOf(err) != codeNotInstalled:
		case p.Script == "":
			fmt.Fprintf(progress, "Installing %s from npm.\n", p.Package)
			err = w.download(ctx, *p)
		case runtime.GOOS == "windows":
			err = failf(codeNotInstalled, "the installer at %s is for Linux and macOS: install %s yourself", p.Script, p.Command)
		case agree(p.Script):
			err = w.runScript(ctx, p.Script, progress)
		default:
			err = ErrDeclined
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// runScript stays in the terminal's process group, since an installer may ask for a password.
func (w World) runScript(ctx context.Context, address string, progress io.Writer) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `script=$(curl -fsSL "$1") && printf '%s\n' "$script" | bash`, "sh", address)
	cmd.Env, cmd.Stdout, cmd.Stderr = w.share("TERM").list(), progress, progress
	if err := cmd.Run(); err != nil {
		return failf(codeNotInstalled, "the installer at %s failed: %v", address, err)
	}
	return nil
}

func errNoNPM(p program) error {
	return failf(codeNotInstalled, "%s comes from npm, which is not on the PATH: install Node.js", p.Command)
}

// download installs our own copy of a program, whole or not at all. It needs no privileges, and replaces nothing of the user's.
func (w World) download(ctx context.Context, p program) error {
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
	if ours := w.lookPath(w.ourCopy(p)); ours != "" && p.Package == p.packageName()+"@"+versionOf(ours, p) { // whoever held the lock got it
		return nil
	}
	partial := dir + ".partial"
	defer os.RemoveAll(partial)
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	var output tail
	env := w.share()
	cmd := exec.Command(npm, "install", "--prefix", partial, fmt.Sprint("--engine-strict=", !p.AnyNode), "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", p.Package)
	cmd.Env, cmd.Dir = env.list(), filepath.Dir(dir)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := run(ctx, cmd); err != nil {
		said := output.last(env.redact)
		if needs := regexp.MustCompile(`Required: .*?"node":"([^"]+)".*Actual: .*?"node":"([^"]+)"`).FindStringSubmatch(said); needs != nil {
			return failf(codeNotInstalled, "%s needs Node.js %s, and the one on the PATH is %s", p.Package, needs[1], needs[2])
		}
		return failf(codeNotInstalled, "npm could not install %s (%v): %s", p.Package, err, strings.ReplaceAll(said, "npm error ", ""))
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
