package logging

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"math"
	"slices"
)

// A Reader merges the logs of a directory by time, and keeps its place in each as they are rotated.
type Reader struct {
	dir    string
	places map[string]*place
}

// A place is how far a component's log has been read. Its file is kept open, so that no new one can be taken for it.
type place struct {
	generation
	offset int64
}

// Tail returns the last n lines in dir, and a Reader of those that come after.
func Tail(dir string, n int) ([]Line, *Reader, error) {
	r := &Reader{dir, map[string]*place{}}
	all, err := components(dir)
	var lines []Line
	for _, name := range slices.Sorted(maps.Keys(all)) {
		last, failure := r.tail(name, all[name], n)
		lines, err = append(lines, last...), errors.Join(err, failure)
	}
	return inOrder(lines)[max(len(lines)-n, 0):], r, err
}

func (r *Reader) tail(name string, paths []string, n int) (lines []Line, err error) {
	generations, err := open(paths, nil)
	if len(generations) == 0 {
		return nil, err
	}
	defer closeAll(generations[1:])
	at := &place{generations[0], generations[0].info.Size()}
	r.places[name] = at
	unfinished := at.offset > 0
	for text, err := range backward(generations) {
		if err != nil {
			return nil, err
		}
		if unfinished { // it may be being written
			at.offset, unfinished = at.offset-int64(len(text)), false
		} else if len(lines) == n {
			break
		} else if line, ok := parse(text); ok {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines, nil
}

// More returns the lines that were written since the last call.
func (r *Reader) More() ([]Line, error) {
	all, err := components(r.dir)
	var lines []Line
	for _, name := range slices.Sorted(maps.Keys(all)) {
		more, failure := r.more(name, all[name])
		lines, err = append(lines, more...), errors.Join(err, failure)
	}
	return inOrder(lines), err
}

func (r *Reader) more(name string, paths []string) (lines []Line, err error) {
	var known fs.FileInfo
	at := r.places[name]
	if at != nil {
		known = at.info
	}
	newer, err := open(paths, known)
	if at != nil {
		lines = at.read(lines)
	}
	for _, next := range slices.Backward(newer) {
		if at != nil {
			at.Close()
		}
		at = &place{generation: next}
		r.places[name], lines = at, at.read(lines)
	}
	return lines, err
}

// read leaves a line that has no end yet for the next time.
func (p *place) read(lines []Line) []Line {
	if info, err := p.Stat(); err == nil && info.Size() < p.offset {
		p.offset = 0 // someone emptied it
	}
	for rest := bufio.NewReader(io.NewSectionReader(p, p.offset, math.MaxInt64-p.offset)); ; {
		text, _ := rest.ReadBytes('\n')
		if !bytes.HasSuffix(text, []byte("\n")) {
			return lines
		}
		p.offset += int64(len(text))
		if line, ok := parse(text); ok {
			lines = append(lines, line)
		}
	}
}

// Close lets go of the files.
func (r *Reader) Close() {
	for _, at := range r.places {
		at.Close()
	}
}
