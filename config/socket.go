package config

import (
	"os"
	"path/filepath"

	"qwenaudio/internal/safefile"
	"qwenaudio/internal/socket"
)

// Run holds what only a running gateway needs.
func (d Dirs) Run() string { return filepath.Join(d.Runtime, "run") }

// Socket is the address of the gateway's private socket.
func (d Dirs) Socket() (string, error) {
	if err := os.MkdirAll(d.Run(), safefile.DirMode); err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(d.Run())
	if err != nil {
		return "", err
	}
	return socket.Address(dir)
}
