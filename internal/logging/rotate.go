package logging

import (
	"os"
	"path/filepath"
	"strconv"

	"qwenaudio/internal/safefile"
)

// A rotatingFile appends to path, and shifts it to path.1, path.2 … before it
// would pass maxBytes. It opens the file for each line, because several
// processes share a log and any of them may rotate it.
type rotatingFile struct {
	path     string
	maxBytes int
	maxFiles int
}

func (f *rotatingFile) Write(line []byte) (int, error) {
	info, err := os.Stat(f.path)
	if err != nil {
		_ = os.MkdirAll(filepath.Dir(f.path), safefile.DirMode)
	} else if info.Size() > 0 && info.Size()+int64(len(line)) > int64(f.maxBytes) {
		f.rotate()
	}
	return safefile.Append(f.path, line)
}

func (f *rotatingFile) rotate() {
	_ = os.Remove(rotated(f.path, f.maxFiles-1))
	for age := f.maxFiles - 1; age > 0; age-- {
		_ = os.Rename(rotated(f.path, age-1), rotated(f.path, age))
	}
}

// rotated is the path of a log's file after so many rotations.
func rotated(path string, age int) string {
	if age == 0 {
		return path
	}
	return path + "." + strconv.Itoa(age)
}
