package recall

import (
	"os"
	"path/filepath"
)

func statIn(folder *os.File, name string) (_ fileStat, regular bool) {
	info, err := os.Stat(filepath.Join(folder.Name(), name))
	if err != nil {
		return fileStat{}, false
	}
	modified := info.ModTime().UnixNano()
	return fileStat{info.Size(), modified, modified}, info.Mode().IsRegular()
}
