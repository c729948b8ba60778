package socket

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// pipeBuffer lets a write return before the other end has read it, as on a socket.
const pipeBuffer = 64 << 10

type pipe interface{ Fd() uintptr }

// Address is that of the pipe that belongs to dir.
func Address(dir string) (string, error) {
	return fmt.Sprintf(`\\.\pipe\qwaudio-%.8x`, sha256.Sum256([]byte(strings.ToLower(dir)))), nil
}

// Listen makes a pipe that this user owns, and alone may open. It fails if there is one of that name.
func Listen(address string) (net.Listener, error) {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	access := fmt.Sprintf("O:%[1]sD:P(A;;GA;;;%[1]s)", self.User.Sid)
	return winio.ListenPipe(address, &winio.PipeConfig{SecurityDescriptor: access, InputBufferSize: pipeBuffer, OutputBufferSize: pipeBuffer})
}

// Dial connects to the pipe at address, if it is this user's: anyone may make a pipe of any name.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := winio.DialPipeContext(ctx, address)
	if errors.Is(err, windows.ERROR_ACCESS_DENIED) || err == nil && !ours(conn) {
		if conn != nil {
			_ = conn.Close()
		}
		return nil, fmt.Errorf("%s belongs to another user, so it cannot be the gateway's", address)
	}
	if err != nil {
		return nil, ErrNobody
	}
	return conn, nil
}

func ours(conn net.Conn) bool {
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return false
	}
	security, err := windows.GetSecurityInfo(windows.Handle(conn.(pipe).Fd()), windows.SE_KERNEL_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return false
	}
	owner, _, err := security.Owner()
	return err == nil && owner != nil && owner.Equals(self.User.Sid)
}

// Caller reports whether conn came through a private pipe, and from which process; 0 if the system does not tell.
func Caller(conn net.Conn) (pid int, private bool) {
	local, private := conn.(pipe)
	if !private {
		return 0, false
	}
	var id uint32
	_ = windows.GetNamedPipeClientProcessId(windows.Handle(local.Fd()), &id)
	return int(id), true
}
