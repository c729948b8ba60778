package engines

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

// toolLimit ends a package manager that hangs. A CUDA build is a gigabyte.
const toolLimit = time.Hour

// A route is one way to get an engine. Package managers bring the user's
// mirrors and proxies with them, and verify what they download.
type route struct {
	name  string
	tools []string // it needs one of these, if there are any
	size  int64    // roughly
	into  string   // a folder to unpack into, for an archive that lacks it
	note  string   // for the user, if this is the route that works
	fetch func(context.Context, attempt) error
}

func (r route) findTool() (string, error) {
	for _, name := range r.tools {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	if r.tools != nil {
		return "", fmt.Errorf("this machine has no %s", strings.Join(r.tools, " or "))
	}
	return "", nil
}

func npm(spec string, size int64) route {
	return route{name: "npm " + spec, tools: []string{"npm"}, size: size, fetch: func(ctx context.Context, a attempt) error {
		err := a.run(ctx, nil, a.tool, "pack", spec, "--ignore-scripts", "--no-update-notifier", "--loglevel=error",
			"--fetch-retries=1", "--fetch-retry-mintimeout=500", "--logs-max=0", "--cache="+filepath.Join(a.scratch, "cache"))
		if err != nil {
			return err
		}
		return unpack(ctx, a.downloaded(".tgz"), a.out)
	}}
}

func pip(spec string, size int64) route {
	return route{name: "pip " + spec, tools: []string{"pip3", "pip"}, size: size, fetch: func(ctx context.Context, a attempt) error {
		err := a.run(ctx, nil, a.tool, "download", spec, "--quiet", "--no-deps", "--only-binary=:all:",
			"--no-input", "--no-cache-dir", "--disable-pip-version-check", "--retries=2", "--dest=.")
		if err != nil {
			return err
		}
		return unpack(ctx, a.downloaded(".whl"), a.out)
	}}
}

func apt(name string, size int64) route {
	return route{name: "apt-get " + name, tools: []string{"apt-get"}, size: size, fetch: func(ctx context.Context, a attempt) error {
		if err := a.run(ctx, nil, a.tool, "download", "-qq", "-o", "Dir::Cache="+a.scratch, name); err != nil {
			return err
		}
		return a.run(ctx, nil, "dpkg-deb", "--extract", a.downloaded(".deb"), a.out)
	}}
}

func conda(spec string, size int64) route {
	return route{name: "conda-forge " + spec, tools: []string{"micromamba", "mamba", "conda"}, size: size, fetch: func(ctx context.Context, a attempt) error {
		// All three list every environment in ~/.conda, so they get a home of their own, and only the user's settings.
		// The cache's path is relative because micromamba reads it as YAML. With --quiet it would hide its errors.
		env := []string{"HOME=" + a.scratch, "USERPROFILE=" + a.scratch, "XDG_CACHE_HOME=" + a.scratch, "MAMBA_ROOT_PREFIX=" + filepath.Join(a.scratch, "root"), "CONDA_PKGS_DIRS=./cache"}
		if home, err := os.UserHomeDir(); err == nil {
			for _, settings := range []string{".condarc", ".mambarc"} {
				content, _ := os.ReadFile(filepath.Join(home, settings))
				if content == nil {
					continue
				}
				if err := safefile.Create(filepath.Join(a.scratch, settings), content); err != nil {
					return err
				}
			}
		}
		return a.run(ctx, env, a.tool, "create", "--yes", "--prefix", a.out, "--override-channels", "--channel", "conda-forge", spec)
	}}
}

func brew(formula string, size int64) route {
	return route{name: "brew " + formula, tools: []string{"brew"}, size: size, fetch: func(ctx context.Context, a attempt) error {
		if a.Confirm == nil || !a.Confirm(fmt.Sprintf("Run `brew install %s`? It installs outside the model directory.", formula)) {
			return errors.New("it installs outside the model directory, which was not allowed")
		}
		return a.run(ctx, []string{"HOMEBREW_NO_AUTO_UPDATE=1", "HOMEBREW_NO_INSTALL_CLEANUP=1", "HOMEBREW_CACHE=" + a.scratch}, a.tool, "install", formula)
	}}
}

// downloaded is the file that a tool has left in its working directory.
func (a attempt) downloaded(extension string) string {
	entries, _ := os.ReadDir(a.scratch)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), extension) {
			return filepath.Join(a.scratch, entry.Name())
		}
	}
	return filepath.Join(a.scratch, "*"+extension) // fails to open, and names what is missing
}

func (a attempt) run(ctx context.Context, env []string, program string, args ...string) error {
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir = a.scratch
	cmd.Env = slices.Concat(cmd.Environ(), env, []string{"TMPDIR=" + a.scratch})
	cmd.Stdout = io.MultiWriter(&output, cmp.Or(a.Log, io.Discard))
	cmd.Stderr = cmd.Stdout
	child, err := proc.Start(cmd)
	if err != nil {
		return err
	}
	defer child.Stop(time.Second)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(toolLimit):
		return fmt.Errorf("it did not finish within %s", toolLimit)
	case <-child.Done():
	}
	if err := child.Wait(); err != nil {
		return fmt.Errorf("%s (%w)", gist(output.String()), err)
	}
	return nil
}

// gist shortens a tool's output to its two ends: some give the cause first, others last.
func gist(output string) string {
	const end = 160
	text := []rune(plain.Line(output))
	if len(text) <= 2*end {
		return string(text)
	}
	return string(text[:end]) + " … " + string(text[len(text)-end:])
}
