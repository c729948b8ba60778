package models

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/gofrs/flock"
)

// Belongings are the files and folders that we put in the model directory. The user may have chosen one that
// holds files of their own, also in folders named like ours, so each is known by more than its place.
func (s *Store) Belongings() []string {
	sherpa, espeak, server := s.engines()
	ours := []string{filepath.Join(s.dir, trashName), filepath.Join(s.converted(), ".lock"), sherpa.Dir(), espeak.Dir(), server.Dir()}
	for _, file := range s.matching("parts/*/" + receiptFile) {
		ours = append(ours, filepath.Dir(file))
	}
	ours = append(ours, s.holdingOnly("converted/*", `-[0-9a-f]{12}/([0-9a-f]{12}|partial)$`)...)
	ours = append(ours, s.holdingOnly("downloads/*", `-[0-9a-f]{8}/[0-9a-f]{40}$`)...)
	for _, name := range []string{sherpa.Name, espeak.Name, server.Name} {
		ours = append(ours, s.holdingOnly("downloads/"+name, `/(scratch|`+name+`.*\.(tar|tgz|zip).*)$`)...)
	}
	if s.ownsEveryLLM() {
		ours = append(ours, s.holdingOnly("ollama/models", `/(blobs|manifests|ollama-.*)$`)...)
	}
	ours = append(ours, filepath.Join(string(s.llms()), "home", ".ollama"))
	if CheckSet(s.lastPulled()) == nil {
		ours = append(ours, s.currentFile())
	}
	if info, err := os.Stat(s.lockFile()); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		ours = append(ours, s.lockFile())
	}
	return append(ours, s.emptyFolders()...)
}

// matching is a glob that takes the model directory's own path literally.
func (s *Store) matching(pattern string) []string {
	found, _ := fs.Glob(os.DirFS(s.dir), pattern)
	for i, name := range found {
		found[i] = filepath.Join(s.dir, name)
	}
	return found
}

// holdingOnly finds the folders that are not empty, and in which every entry's path matches.
func (s *Store) holdingOnly(folders, entryPattern string) []string {
	expected := regexp.MustCompile(entryPattern)
	return slices.DeleteFunc(s.matching(folders), func(folder string) bool {
		entries, _ := os.ReadDir(folder)
		return len(entries) == 0 || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
			return !expected.MatchString(path.Join(filepath.Base(folder), entry.Name()))
		})
	})
}

// ownsEveryLLM is false where ours share their folder with the models of the user's own Ollama.
func (s *Store) ownsEveryLLM() bool {
	ours := map[string]bool{}
	for _, r := range s.receipts() {
		if _, whole := s.llms().Size(r.Model); r.Kind == LLM && whole {
			ours[r.Model] = true
		}
	}
	return len(s.matching("ollama/models/manifests/*/*/*/*")) == len(ours)
}

func (s *Store) emptyFolders() (empty []string) {
	for _, name := range []string{"parts", "converted", "downloads", "engines"} {
		if entries, err := os.ReadDir(filepath.Join(s.dir, name)); err == nil && len(entries) == 0 {
			empty = append(empty, filepath.Join(s.dir, name))
		}
	}
	return empty
}

// CheckIdle fails while any process is pulling into the directory.
func (s *Store) CheckIdle() error {
	lock := flock.New(s.lockFile(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryLock(); err == nil && !free {
		return fmt.Errorf("models are being downloaded into %s: let that end, or cancel it", s.dir)
	}
	return nil
}
