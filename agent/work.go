package agent

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"qwenaudio/agent/git"
	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
)

// A work is the bulk of a task, which has a file of its own so that the list stays small.
type work struct {
	Version int   `json:"version"`
	Brief   brief `json:"brief"`
	// Baseline is kept until the second snapshot is taken.
	Baseline *git.Baseline  `json:"baseline,omitempty"`
	ActiveAt int64          `json:"lastActivityAt,omitempty"`
	Plan     []api.PlanStep `json:"plan,omitempty"`
	Steps    []api.WorkStep `json:"steps,omitempty"`
	// Diff is kept once the task is archived, when its snapshots are let go.
	Diff string `json:"diff,omitempty"`
}

// file is the path of one of a task's own files.
func (s *store) file(id, suffix string) string {
	return filepath.Join(s.dir, url.PathEscape(id)+suffix)
}

func (s *store) saveWork(id string, w work) error {
	w.Version = storeVersion
	content, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return safefile.Replace(s.file(id, ".json"), content)
}

// readWork is empty for a task of the Node edition's.
func (s *store) readWork(id string) (w work, err error) {
	path := s.file(id, ".json")
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return w, nil
	} else if err != nil {
		return w, err
	}
	if err = json.Unmarshal(content, &w); w.Version > storeVersion {
		return work{}, newerError(path)
	}
	return w, err
}
