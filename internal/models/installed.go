package models

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"qwenaudio/internal/safefile"
)

const receiptFile = "qwenaudio.json"

// A receipt is written last, into the part's folder: without it the part is not installed.
type receipt struct {
	Name       string               `json:"name"`
	Kind       Kind                 `json:"kind"`
	Source     string               `json:"source"`
	Licence    string               `json:"licence,omitempty"`
	Size       int64                `json:"size"`
	Files      map[string]int64     `json:"files,omitempty"`      // in its folder, with their sizes
	Entry      string               `json:"entry,omitempty"`      // the one to load; empty means the folder
	Model      string               `json:"model,omitempty"`      // an LLM's name in Ollama, which holds its files
	Imported   map[string]time.Time `json:"imported,omitempty"`   // the user's files that it was made of, as they were then
	FirstToken time.Duration        `json:"firstToken,omitempty"` // as last timed
}

func (s *Store) folder(m model) string { return filepath.Join(s.dir, "parts", m.slug()) }

func readReceipt(folder string) (r receipt, ok bool) {
	content, err := os.ReadFile(filepath.Join(folder, receiptFile))
	ok = err == nil && json.Unmarshal(content, &r) == nil
	return r, ok
}

func (r receipt) write(folder string) error {
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Replace(filepath.Join(folder, receiptFile), content)
}

// installed returns a model's receipt if all that it lists is still in place.
func (s *Store) installed(m model) (receipt, bool) {
	folder := s.folder(m)
	r, ok := readReceipt(folder)
	for name, size := range r.Files {
		info, err := os.Stat(filepath.Join(folder, name))
		ok = ok && err == nil && info.Size() == size
	}
	for path, modified := range r.Imported {
		// Deleting the originals is fine, since Ollama has its copy.
		if info, err := os.Stat(path); err == nil && !info.ModTime().Equal(modified) {
			ok = false
		}
	}
	if ok && r.Kind == LLM {
		_, ok = s.llms().Size(r.Model)
	}
	return r, ok
}

// locate gives the path of a speech model, or an LLM's name in Ollama. It is empty if a pull is needed.
func (s *Store) locate(m model) (string, error) {
	if m.local() && m.Kind != LLM {
		dir, picked, err := pickLocal(m)
		if err != nil {
			return "", fmt.Errorf("cannot use the %s: %w", m.Kind, err)
		}
		return filepath.Join(dir, picked.entry), nil
	}
	switch r, ok := s.installed(m); {
	case !ok:
		return "", nil
	case m.Kind != "" && r.Kind != m.Kind:
		return "", wrongKind(m.Name, r.Kind, m.Kind)
	case r.Kind == LLM:
		return r.Model, nil
	default:
		return filepath.Join(s.folder(m), r.Entry), nil
	}
}

// receipts lists every model that was installed, whole or not.
func (s *Store) receipts() (all []receipt) {
	parts := filepath.Join(s.dir, "parts")
	entries, _ := os.ReadDir(parts)
	for _, entry := range entries {
		if r, ok := readReceipt(filepath.Join(parts, entry.Name())); ok {
			all = append(all, r)
		}
	}
	return all
}

func diskUsage(dir string) (size int64) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}
