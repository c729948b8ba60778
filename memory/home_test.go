package memory

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

var you = Origin{Author: api.ByUser}

// A home is a data directory and its store.
type home struct {
	*Store
	t   *testing.T
	dir string
}

func settingsIn(dir string) config.Values {
	return config.Values{
		config.AssistantPath.Name: filepath.Join(dir, "ASSISTANT.md"), config.UserPath.Name: filepath.Join(dir, "USER.md"), config.MemoryPath.Name: filepath.Join(dir, "MEMORY.md"),
	}
}

func storeIn(dir string) *Store { return NewStore(NewHistory(dir, nil), settingsIn(dir)) }

// newHome has this MEMORY.md.
func newHome(t *testing.T, facts string) home {
	dir := t.TempDir()
	h := home{storeIn(dir), t, dir}
	h.put("MEMORY.md", facts)
	return h
}

func (h home) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h home) path(name string) string { return filepath.Join(h.dir, name) }

func (h home) put(name, content string) {
	h.t.Helper()
	h.must(os.WriteFile(h.path(name), []byte(content), 0o600))
}

func (h home) get(name string) string {
	content, _ := os.ReadFile(h.path(name)) // a missing file is empty
	return string(content)
}

func (h home) expect(name, want string) {
	h.t.Helper()
	if got := h.get(name); got != want {
		h.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func (h home) edit(old, replacement string) api.MemoryChange {
	h.t.Helper()
	change, err := h.Edit(api.MemoryEdit{Old: old, New: replacement}, you)
	h.must(err)
	return change
}

func (h home) undo(id int) api.MemoryChange {
	h.t.Helper()
	change, err := h.Undo(id)
	h.must(err)
	return change
}

func (h home) changes() []api.MemoryChange {
	h.t.Helper()
	changes, err := h.Changes()
	h.must(err)
	return changes
}

// expectNowhere looks in every file of the home.
func (h home) expectNowhere(text string) {
	h.t.Helper()
	h.must(fs.WalkDir(os.DirFS(h.dir), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.Contains(h.get(name), text) {
			h.t.Errorf("%s holds %q", name, text)
		}
		return err
	}))
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
