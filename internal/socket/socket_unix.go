//go:build unix

package socket

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"qwenaudio/internal/safefile"
)

// maxSocketPath is under the limit of every Unix.
const maxSocketPath = 100

// Address is that of the socket that belongs to dir. It makes the socket's directory private.
func Address(dir string) (string, error) {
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

// Listen takes the place of any socket at address, so the caller must know that its owner is dead.
func Listen(address string) (net.Listener, error) {
	_ = os.Remove(address)
	listener, err := net.Listen("unix", address)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(address, safefile.FileMode); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Dial connects to the socket at address.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", address)
	if err != nil {
		return nil, ErrNobody
	}
	return conn, nil
}

// Caller reports whether conn came through a private socket, and from which process; 0 if the system does not tell.
func Caller(conn net.Conn) (pid int, private bool) {
	local, private := conn.(*net.UnixConn)
	if !private {
		return 0, false
	}
	if raw, err := local.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { pid = peerPID(int(fd)) })
	}
	return pid, true
}
