package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

const pairingVersion = 1

// A Pairing is the gateway that is used in place of the private one, and the key that is for it alone.
type Pairing struct {
	Version int    `json:"version"`
	URL     string `json:"url"`
	Key     string `json:"key,omitempty"`
}

func pairingPath(dirs config.Dirs) string { return filepath.Join(dirs.Runtime, "connection.json") }

// Paired returns the stored pairing, whose URL is empty if there is none.
func Paired(dirs config.Dirs) (pairing Pairing, err error) {
	path := pairingPath(dirs)
	content, err := safefile.Read(path, 1<<16)
	if content == nil || err != nil {
		return pairing, err
	}
	switch err := json.Unmarshal([]byte(plain.Decode(content)), &pairing); {
	case pairing.Version > pairingVersion:
		return Pairing{}, fmt.Errorf("%s was written by a newer release: upgrade qwenaudio", path)
	case err != nil || pairing.URL == "":
		return Pairing{}, fmt.Errorf("%s is damaged: run `qwenaudio disconnect`, and connect again", path)
	}
	return pairing, nil
}

// Pair stores a gateway in place of any other.
func Pair(dirs config.Dirs, url, key string) error {
	content, _ := json.MarshalIndent(Pairing{pairingVersion, url, key}, "", "  ") // plain strings always encode
	return safefile.Replace(pairingPath(dirs), append(content, '\n'))
}

// Unpair forgets the stored gateway, and reports whether there was one.
func Unpair(dirs config.Dirs) (bool, error) {
	err := os.Remove(pairingPath(dirs))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
