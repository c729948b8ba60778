// Package git records a project's working tree, and carries changes from one such record into a project.
// It works on private indexes and runs no hook, so the user's index, branches and stash stay as they are.
package git

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// refPrefix holds the refs that keep our trees from `git gc`. They name no commit, so no log shows them.
const refPrefix = "refs/qwenaudio/"

// A Project is the top directory of a working tree.
type Project string

// Find returns the project that holds dir, or "" if none does.
func Find(dir string) Project {
	for filepath.IsAbs(dir) {
		info, err := os.Stat(filepath.Join(dir, ".git"))
		if err == nil && info.IsDir() {
			_, err = os.Stat(filepath.Join(dir, ".git", "HEAD"))
		}
		if err == nil {
			return Project(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

// Keep saves a tree from being pruned, under a name such as "TASK/before".
func (p Project) Keep(name, tree string) error {
	_, err := p.run("update-ref", refPrefix+name, tree)
	return err
}

// Release lets go of trees that were kept.
func (p Project) Release(names []string) error {
	var orders strings.Builder
	for _, name := range names {
		fmt.Fprintf(&orders, "delete %s%s\n", refPrefix, name)
	}
	_, err := index{project: p}.feed(orders.String(), "update-ref", "--stdin")
	return err
}

func (p Project) path(name string) string { return filepath.Join(string(p), name) }

func (p Project) run(args ...string) (string, error) { return index{project: p}.run(args...) }

// id runs a command that prints one line.
func (p Project) id(args ...string) (string, error) {
	out, err := p.run(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// An index is a project as seen through an index file; with no file, through its own.
type index struct {
	project Project
	file    string
}

// scratch is an empty index, in a directory that the caller must remove.
func (p Project) scratch() (i index, dir string, err error) {
	dir, err = os.MkdirTemp("", "qwenaudio-git")
	return index{p, filepath.Join(dir, "index")}, dir, err
}

func (i index) command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", slices.Concat([]string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
		"-c", "core.safecrlf=false", "-c", "core.quotePath=false", "-c", "submodule.recurse=false",
		"-c", "user.name=qwenaudio", "-c", "user.email=qwenaudio@localhost",
	}, args)...)
	cmd.Dir = string(i.project)
	// A gateway that a hook launched has variables that point at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_") && !strings.HasPrefix(variable, "GIT_EXEC_PATH=")
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	if i.file != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+i.file)
	}
	return cmd
}

func (i index) run(args ...string) (string, error) { return i.feed("", args...) }

func (i index) feed(input string, args ...string) (string, error) {
	cmd := i.command(args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(string(bytes.TrimSpace(failed.Stderr)), failed.Error()))
	}
	return string(out), err
}

// tree stores what the index holds.
func (i index) tree() (string, error) {
	out, err := i.run("write-tree")
	return strings.TrimSpace(out), err
}

// entries splits the output of a command that was given -z.
func entries(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
