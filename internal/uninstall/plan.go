// Package uninstall removes what we downloaded or installed, and nothing that the user or the Node edition made.
package uninstall

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"qwenaudio/config"
	"qwenaudio/internal/models"
	"qwenaudio/internal/service"
)

// replaceable is what of a runtime directory we make again when it is missing.
var replaceable = []string{"backends/programs", "index", "tool-catalogs", "run"}

// A Plan covers the main assistant and all the named ones.
type Plan struct {
	Removed []Item   `json:"removed"`
	Kept    []string `json:"kept"`
	// RemoveProgram is the command that removes this binary.
	RemoveProgram string `json:"removeProgram"`

	homes  []config.Dirs
	stores []*models.Store
}

// An Item is a file or a folder, with its size in bytes.
type Item struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Survey changes nothing, and works with faulty settings too.
func Survey(main config.Dirs) Plan {
	p := Plan{Removed: []Item{}, Kept: []string{}, RemoveProgram: removeProgram(), homes: append([]config.Dirs{main}, main.Assistants()...)}
	var ours, roots []string
	for _, dirs := range p.homes {
		ours, roots = append(ours, service.For(dirs).Path), append(roots, dirs.Runtime, dirs.Data)
		for _, name := range replaceable {
			ours = append(ours, filepath.Join(dirs.Runtime, name))
		}
		// The default may hold what was pulled before the user chose another.
		for _, dir := range []string{config.DefaultModelDir(dirs.Runtime), config.Load(dirs, config.Checkout()).Values.Get(config.ModelDir)} {
			store := models.Open(models.Options{Dir: dir})
			p.stores, ours, roots = append(p.stores, store), append(ours, store.Belongings()...), append(roots, store.Dir())
		}
	}
	for _, path := range distinct(ours) {
		if _, err := os.Lstat(path); err == nil && filepath.IsAbs(path) {
			p.Removed = append(p.Removed, Item{path, sizeOf(path)})
		}
	}
	for _, root := range roots {
		p.Kept = append(p.Kept, p.keptIn(root)...)
	}
	p.Kept = distinct(p.Kept)
	return p
}

func distinct(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}

// keptIn lists a folder whole, unless something in it goes.
func (p Plan) keptIn(dir string) (kept []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case slices.ContainsFunc(p.Removed, func(item Item) bool { return item.Path == path }):
		case slices.ContainsFunc(p.Removed, func(item Item) bool { return inside(path, item.Path) }):
			kept = append(kept, p.keptIn(path)...)
		default:
			kept = append(kept, path)
		}
	}
	return kept
}

func inside(dir, path string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }

func sizeOf(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func removeProgram() string {
	binary, _ := os.Executable()
	resolved, _ := filepath.EvalSymlinks(binary)
	_, notFromDeb := os.Stat("/var/lib/dpkg/info/qwenaudio.list")
	switch {
	case runtime.GOOS == "windows":
		return `del "` + binary + `"`
	case strings.Contains(resolved, "/Caskroom/qwenaudio/"):
		return "brew uninstall qwenaudio"
	case resolved == "/usr/bin/qwenaudio" && notFromDeb == nil:
		return "sudo apt remove qwenaudio"
	}
	return shellquote.Join("rm", binary)
}
