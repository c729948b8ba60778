package models

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/models/engines"
	"qwenaudio/internal/plain"
)

const trashName = ".qwenaudio-trash"

// A Removal is what Remove did.
type Removal struct {
	Removed []string
	Kept    []string // parts of the set that another installed set needs
	Freed   int64    // bytes
}

// Remove deletes a set's own models, or one model or engine, along with any
// unfinished download of them. It deletes nothing outside the model directory.
func (s *Store) Remove(ctx context.Context, name string, c Choice) (Removal, error) {
	unlock, err := s.lock(ctx, func() {})
	if err != nil {
		return Removal{}, err
	}
	defer unlock()
	before := diskUsage(s.dir)
	var removal Removal
	if base, notSet := builtIn().set(name); notSet == nil {
		err = s.removeSet(base, c, &removal)
	} else if e, ok := s.engineNamed(name); ok {
		err = removal.delete(e.Name, e.Dir(), filepath.Join(s.downloads(), e.Name))
	} else if m, badName := lookUp(name, ""); badName == nil {
		err = s.removeModel(m, &removal)
	} else {
		err = badName
	}
	removal.Freed = before - diskUsage(s.dir)
	if err == nil && removal.Removed == nil && removal.Kept == nil {
		err = fmt.Errorf("%q is not in the model directory, and nothing outside it is ever removed: see `qwenaudio models list`", name)
	}
	return removal, err
}

func (s *Store) engineNamed(name string) (engines.Engine, bool) {
	for _, e := range s.allEngines() {
		if e.Name == name {
			return e, true
		}
	}
	return engines.Engine{}, false
}

func (s *Store) removeSet(base set, c Choice, removal *Removal) error {
	unswapped := Choice{Language: c.Language}
	var others []needs
	for _, other := range builtIn().Sets {
		for _, variant := range []Choice{unswapped, c} {
			// With the LLM swapped or external, two sets can be the same thing: that keeps nothing.
			if n, _ := s.needsOf(other, variant); other != base && s.complete(other, variant) && !s.same(base, other, variant) {
				others = append(others, n)
			}
		}
	}
	own, err := s.needsOf(base, unswapped)
	for _, m := range own.models {
		if !slices.ContainsFunc(others, func(n needs) bool { return n.includes(m) }) {
			err = errors.Join(err, s.removeModel(m, removal))
		} else if _, ok := s.installed(m); ok {
			removal.Kept = append(removal.Kept, m.Name)
		}
	}
	if s.lastPulled() == base.Name {
		err = errors.Join(err, os.Remove(s.currentFile()))
	}
	return err
}

func (s *Store) same(a, b set, c Choice) bool {
	first, _ := s.needsOf(a, c)
	second, _ := s.needsOf(b, c)
	return slices.Equal(first.models, second.models)
}

func (s *Store) removeModel(m model, removal *Removal) error {
	r, wasInstalled := readReceipt(s.folder(m))
	err := removal.delete(m.Name, s.folder(m), filepath.Join(s.downloads(), m.slug()))
	switch {
	case !wasInstalled && inLibrary(m.Source) && s.llms().Unfinished() > 0:
		removal.Removed = append(removal.Removed, "the unfinished downloads of Ollama models")
		return errors.Join(err, s.llms().DropUnfinished())
	case !wasInstalled || r.Kind == VAD || r.Kind == TurnModel:
		return err
	case r.Kind == LLM:
		return errors.Join(err, s.llms().Remove(r.Model))
	default:
		return errors.Join(err, s.dropConversions(filepath.Join(s.folder(m), r.Entry)))
	}
}

// dropConversions deletes what speech.Prepare made of source, which it names after it.
func (s *Store) dropConversions(source string) (err error) {
	entries, _ := os.ReadDir(s.converted())
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(source)+"-") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.converted(), entry.Name())))
		}
	}
	return err
}

// delete removes a part's folders, and records it if there were any.
func (r *Removal) delete(name string, folders ...string) (err error) {
	found := false
	for _, folder := range folders {
		if _, absent := os.Lstat(folder); absent != nil {
			continue
		}
		found = true
		// Out of the way first, so that being killed leaves no half of it in place.
		trash := filepath.Join(filepath.Dir(filepath.Dir(folder)), trashName)
		err = errors.Join(err, os.RemoveAll(trash), os.Rename(folder, trash), os.RemoveAll(trash))
	}
	if found {
		r.Removed = append(r.Removed, plain.Text(name))
	}
	return err
}
