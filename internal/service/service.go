// Package service keeps a gateway running, as a systemd user unit or a launchd agent.
package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
)

// ErrNotInstalled means that these directories have no service.
var ErrNotInstalled = errors.New("no service is installed: run `qwenaudio gateway install`")

// inherited are the variables that a service takes from the shell that installs it. None is a secret.
var inherited = []string{"PATH", "LANG", "LC_ALL", "LC_MESSAGES", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}

// A manager is the system's keeper of services. Each is known by the path of its file.
type manager interface {
	// paths are of our file for an id, and of the Node edition's.
	paths(home, id string) (ours, node string)
	define(path string, command []string, environment [][2]string) string
	// serves reports whether a definition is for this runtime directory.
	serves(definition, dir string) bool
	// register has it start at each login; unregister undoes that, and stops it.
	register(ctx context.Context, path string) error
	unregister(ctx context.Context, path string) error
	start(ctx context.Context, path string) error
	stop(ctx context.Context, path string) error
	// pid is 0 unless it is running.
	pid(ctx context.Context, path string) int
}

// A Service is that of one runtime directory, whether or not it is installed.
type Service struct {
	// Path is its unit or property list.
	Path string

	nodePath string
	dirs     config.Dirs
	manager  manager
}

// For returns the service of these directories.
func For(dirs config.Dirs) Service {
	if runtime.GOOS == "darwin" {
		return managedBy(launchd{}, dirs)
	}
	return managedBy(systemd{}, dirs)
}

func managedBy(manager manager, dirs config.Dirs) Service {
	home, _ := os.UserHomeDir() // with none, Install says so
	dir, err := filepath.EvalSymlinks(dirs.Runtime)
	if err != nil {
		dir = dirs.Runtime
	}
	s := Service{dirs: dirs, manager: manager}
	s.Path, s.nodePath = manager.paths(home, fmt.Sprintf("%.4x", sha256.Sum256([]byte(dir))))
	return s
}

// Installed reports whether its file is there.
func (s Service) Installed() bool {
	_, err := os.Stat(s.Path)
	return err == nil
}

// Install has the gateway run with these arguments at each login. It starts nothing.
func (s Service) Install(ctx context.Context, args ...string) error {
	if runtime.GOOS == "windows" {
		return errors.New("the service needs systemd or launchd: on Windows, have Task Scheduler run `qwenaudio gateway` at login")
	}
	if !filepath.IsAbs(s.Path) {
		return errors.New("there is no home directory to install the service in: set HOME")
	}
	program, err := lastingPath()
	if err != nil {
		return err
	}
	environment := [][2]string{{"QWAUDIO_CONFIG_DIR", s.dirs.Runtime}, {"QWAUDIO_DATA_DIR", s.dirs.Data}}
	for _, name := range inherited {
		if value := os.Getenv(name); value != "" {
			environment = append(environment, [2]string{name, value})
		}
	}
	fresh := !s.Installed()
	if err := safefile.Replace(s.Path, []byte(s.manager.define(s.Path, append([]string{program}, args...), environment))); err != nil {
		return err
	}
	if err = s.manager.register(ctx, s.Path); err != nil && fresh {
		_ = os.Remove(s.Path)
	}
	return err
}

// lastingPath prefers our name on the PATH, which may be a link that an upgrade points elsewhere.
func lastingPath() (string, error) {
	running, err := os.Executable()
	if err != nil {
		return "", err
	}
	named, _ := exec.LookPath("qwenaudio")
	one, _ := os.Stat(named)
	if other, _ := os.Stat(running); filepath.IsAbs(named) && os.SameFile(one, other) {
		return named, nil
	}
	return running, nil
}

// Uninstall stops the service and removes its file.
func (s Service) Uninstall(ctx context.Context) error {
	if err := s.manager.unregister(ctx, s.Path); err != nil {
		return err
	}
	s.NoteFailure(nil)
	return os.Remove(s.Path)
}

// Start returns before the gateway answers.
func (s Service) Start(ctx context.Context) error {
	s.NoteFailure(nil)
	return s.manager.start(ctx, s.Path)
}

// Stop ends the service until the next login.
func (s Service) Stop(ctx context.Context) error { return s.manager.stop(ctx, s.Path) }

// PID is 0 unless the service is running.
func (s Service) PID(ctx context.Context) int {
	if !s.Installed() {
		return 0
	}
	return s.manager.pid(ctx, s.Path)
}

func (s Service) failurePath() string { return filepath.Join(s.dirs.Run(), "service-failure.txt") }

// NoteFailure keeps why the service's gateway ended, or with nil forgets it.
func (s Service) NoteFailure(err error) {
	if err == nil {
		_ = os.Remove(s.failurePath())
	} else {
		_ = safefile.Replace(s.failurePath(), []byte(err.Error())) // standard error has it too
	}
}

// Failure is what was last noted.
func (s Service) Failure() string {
	reason, _ := os.ReadFile(s.failurePath())
	return string(reason)
}

// NodeService is the file of the Node edition's service, if that runs on our runtime directory.
func (s Service) NodeService() string {
	if definition, _ := os.ReadFile(s.nodePath); s.manager.serves(string(definition), s.dirs.Runtime) {
		return s.nodePath
	}
	return ""
}

// RetireNodeService stops the Node edition's service, and returns the name under which its file is kept.
func (s Service) RetireNodeService(ctx context.Context) (kept string, err error) {
	if err := s.manager.unregister(ctx, s.nodePath); err != nil {
		return "", err
	}
	kept = s.nodePath + ".replaced"
	return kept, os.Rename(s.nodePath, kept)
}

func run(ctx context.Context, program string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, program, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && len(failed.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(failed.Stderr)))
	}
	if err != nil {
		return "", fmt.Errorf("`%s %s` failed: %w", program, strings.Join(args, " "), err)
	}
	return string(output), nil
}
