package engines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"qwenaudio/internal/models/download"
	"qwenaudio/internal/safefile"
)

// An Installer installs one engine at a time.
type Installer struct {
	Work    string                     // for downloads, on the engines' disk; an unfinished one is resumed
	Confirm func(question string) bool // before installing outside our directory; nil means no
	Meter   download.Meter
	Log     io.Writer

	releases string // GitHub's API
}

// An attempt is one route being tried.
type attempt struct {
	Installer
	tool    string
	scratch string // the tool's working directory and cache
	out     string // where to unpack
}

// Install tries each route in turn. The note, if any, is for the user.
func (i Installer) Install(ctx context.Context, e Engine) (note string, err error) {
	i.Work = filepath.Join(i.Work, e.Name)
	i.releases = cmp.Or(i.releases, "https://api.github.com")
	var failures strings.Builder
	for _, r := range e.routes {
		switch err := i.try(ctx, e, r); {
		case err == nil:
			return r.note, os.RemoveAll(i.Work)
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()): // also in a tool's own words
			return "", syscall.ENOSPC
		default:
			fmt.Fprintf(&failures, "\n  %s: %v", r.name, err)
		}
	}
	return "", errors.New("every way to install it failed:" + failures.String())
}

func (i Installer) try(ctx context.Context, e Engine, r route) error {
	tool, err := r.findTool()
	if err != nil {
		return err
	}
	scratch := filepath.Join(i.Work, "scratch")
	tree := filepath.Join(scratch, "tree")
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, safefile.DirMode)); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := r.fetch(ctx, attempt{i, tool, scratch, filepath.Join(tree, r.into)}); err != nil {
		return err
	}
	if e.Path() != "" { // it went into the system
		return nil
	}
	found := folderWith(tree, e.marker)
	if found == "" {
		return fmt.Errorf("what it installed has no %s", e.marker)
	}
	if err := errors.Join(os.RemoveAll(e.dir), os.MkdirAll(filepath.Dir(e.dir), safefile.DirMode)); err != nil {
		return err
	}
	return os.Rename(found, e.dir)
}

// folderWith finds the folder that holds marker, since every package lays its files out differently.
func folderWith(tree, marker string) (found string) {
	_ = filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if _, err := os.Stat(filepath.Join(path, marker)); err == nil {
			found = path
			return fs.SkipAll
		}
		return nil
	})
	return found
}
