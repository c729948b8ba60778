package logging

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	readBytes = 64 << 10
	// maxLineBytes keeps a file with no line ends from filling the memory.
	maxLineBytes = 1 << 20
)

// A Line is one record as it was written.
type Line struct {
	Time time.Time
	JSON []byte
}

// parse fails for a line that a crash tore.
func parse(text []byte) (Line, bool) {
	var record struct{ Time time.Time }
	err := json.Unmarshal(text, &record)
	return Line{record.Time, bytes.Clone(bytes.TrimSpace(text))}, err == nil && !record.Time.IsZero()
}

func inOrder(lines []Line) []Line {
	slices.SortStableFunc(lines, func(a, b Line) int { return a.Time.Compare(b.Time) })
	return lines
}

// components maps each log in dir to the paths of its files, the newest first.
func components(dir string) (map[string][]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	oldest := map[string]int{}
	for _, entry := range entries {
		name, suffix, isLog := strings.Cut(entry.Name(), ".log")
		if age, err := strconv.ParseUint(strings.TrimPrefix(suffix, "."), 10, 8); isLog && !entry.IsDir() && (suffix == "" || err == nil) {
			oldest[name] = max(oldest[name], int(age))
		}
	}
	files := map[string][]string{}
	for name, last := range oldest {
		for age := range last + 2 { // it may be rotated once more before it is read
			files[name] = append(files[name], rotated(filepath.Join(dir, name+".log"), age))
		}
	}
	return files, nil
}

// A generation is an open file of a log, which stays the same file when it is renamed.
type generation struct {
	*os.File
	info fs.FileInfo
}

// open opens the paths that are there, up to the file until, which may be nil. A rotation meanwhile shows no file twice.
func open(paths []string, until fs.FileInfo) (opened []generation, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var info fs.FileInfo
		if err == nil {
			info, err = file.Stat()
		}
		switch {
		case err != nil:
			closeAll(opened)
			return nil, err
		case os.SameFile(info, until):
			return opened, file.Close()
		case slices.ContainsFunc(opened, func(g generation) bool { return os.SameFile(g.info, info) }):
			file.Close()
		default:
			opened = append(opened, generation{file, info})
		}
	}
	return opened, nil
}

func closeAll(generations []generation) {
	for _, g := range generations {
		g.Close()
	}
}

// Backward yields the lines of one component's log, the newest first.
func Backward(dir, component string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		all, err := components(dir)
		var generations []generation
		if err == nil {
			generations, err = open(all[component], nil)
		}
		if err != nil {
			yield(nil, err)
			return
		}
		defer closeAll(generations)
		backward(generations)(yield)
	}
}

// backward reads only as far as it is asked. Its first line is what follows the last line end, which is usually nothing.
func backward(generations []generation) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for _, g := range generations {
			var rest []byte
			for end := g.info.Size(); end > 0; {
				block := make([]byte, min(end, readBytes))
				end -= int64(len(block))
				if _, err := g.ReadAt(block, end); err != nil {
					yield(nil, err)
					return
				}
				lines := bytes.Split(append(block, rest...), []byte("\n"))
				if end > 0 {
					rest, lines = lines[0][:min(len(lines[0]), maxLineBytes)], lines[1:]
				}
				for _, line := range slices.Backward(lines) {
					if !yield(line, nil) {
						return
					}
				}
			}
		}
	}
}
