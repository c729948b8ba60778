package config

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"qwenaudio/internal/safefile"
)

// maxSocketPath is under the limit of every Unix.
const maxSocketPath = 100

// Run holds what only a running gateway needs.
func (d Dirs) Run() string { return filepath.Join(d.Runtime, "run") }

// Socket is the path of the gateway's private socket. It makes sure that no
// other user can reach it or stand behind it, since clients send their keys there.
func (d Dirs) Socket() (string, error) {
	if err := os.MkdirAll(d.Run(), safefile.DirMode); err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(d.Run())
	if err != nil {
		return "", err
	}
	socket := filepath.Join(dir, "gateway.sock")
	if len(socket) > maxSocketPath {
		// Not $TMPDIR: clients whose environments differ must still meet.
		dir = fmt.Sprintf("/tmp/qwaudio-%d", os.Getuid())
		socket = fmt.Sprintf("%s/%.8x.sock", dir, sha256.Sum256([]byte(socket)))
		if err := os.MkdirAll(dir, safefile.DirMode); err != nil {
			return "", err
		}
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); !info.IsDir() || !ok || int(owner.Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a directory of yours, so the gateway's socket cannot go there", dir)
	}
	if info.Mode().Perm() != safefile.DirMode {
		err = os.Chmod(dir, safefile.DirMode)
	}
	return socket, err
}
