package gateway

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"qwenaudio/config"
	"qwenaudio/internal/safefile"
)

// claimTasks keeps a gateway of another runtime directory off our task file. Ours heed an OS lock
// beside it. The Node edition locks only its own directory, so we look in those that would lead it here.
func (l *lease) claimTasks(ctx context.Context, settings *config.Config) error {
	path := safefile.Resolved(settings.Dirs.Tasks(settings.Values))
	shared := fmt.Errorf("another gateway keeps its tasks in %s: stop it, or set %s to another file", path, config.TaskPath.Name)
	for _, dir := range settingSharers(settings) {
		if readLease(filepath.Join(dir, leaseFile)).live(ctx) {
			return shared
		}
	}
	dir, name := filepath.Split(path)
	_ = os.MkdirAll(dir, safefile.DirMode)
	l.tasks = &lease{lock: flock.New(filepath.Join(dir, "."+name+".owner"), flock.SetPermissions(safefile.FileMode)), record: l.record}
	switch locked, err := l.tasks.lock.TryLock(); {
	case err != nil:
		return nil // nor can tasks be saved there, which the store reports without stopping the rest
	case !locked:
		return shared
	case name != "tasks.json" || sameDir(dir, settings.Dirs.Runtime):
		return nil
	}
	// This is the task file of any Node edition that runs in dir.
	l.tasks.path = filepath.Join(dir, leaseFile)
	if l.tasks.claim(ctx) != nil {
		return shared
	}
	return nil
}

// settingSharers are the Node edition's runtime directories that would take the task file's path from our config.env.
func settingSharers(settings *config.Config) []string {
	if settings.Sources[config.TaskPath].Layer != config.FileLayer {
		return nil
	}
	dirs := []string{settings.Dirs.Data}
	// Its desktop app has a runtime directory of its own, and the usual settings.
	if base, err := os.UserConfigDir(); err == nil && filepath.Base(settings.Dirs.Data) == "qwaudio" {
		dirs = append(dirs, filepath.Join(base, "Qwen Audio Agent"))
	}
	return dirs
}

func sameDir(one, other string) bool {
	first, _ := os.Stat(one)
	second, _ := os.Stat(other)
	return os.SameFile(first, second)
}
