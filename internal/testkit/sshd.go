package testkit

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"qwenaudio/internal/proc"
)

// An SSHD is a real OpenSSH server on loopback with keys of its own. Its logins land in a Home,
// where the program is installed as `go install` would. Clients call it "desk".
type SSHD struct {
	tb  testing.TB
	dir string

	mu    sync.Mutex
	links []*sshLink
}

// An sshLink carries one connection to the server, so that a test can break it.
type sshLink struct {
	client net.Conn
	server *io.PipeWriter
}

// NewSSHD serves until the test ends.
func NewSSHD(tb testing.TB, home *Home) *SSHD {
	tb.Helper()
	s := &SSHD{tb: tb, dir: shortTempDir(tb)}
	for _, name := range []string{"host", "user"} {
		must(tb, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", s.path(name)).Run())
	}
	if os.Getuid() == 0 {
		must(tb, os.MkdirAll("/run/sshd", 0o755)) // root's sshd needs it, and only its init script makes it
	}
	must(tb, os.MkdirAll(filepath.Join(home.Dir, "go", "bin"), 0o700))
	must(tb, os.Symlink(Binary(tb), filepath.Join(home.Dir, "go", "bin", "qwenaudio")))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	tb.Cleanup(func() { _ = listener.Close(); s.Cut() })

	var variables strings.Builder
	seen := map[string]bool{}
	for _, variable := range slices.Backward(home.env) { // sshd takes the first of a name, and a Home the last
		if name, _, _ := strings.Cut(variable, "="); !seen[name] && name != "PATH" {
			seen[name] = true
			fmt.Fprintf(&variables, " %q", variable)
		}
	}
	s.write("sshd_config", "HostKey %s\nAuthorizedKeysFile %s\nStrictModes no\nPermitUserRC no\nPasswordAuthentication no\n"+
		"KbdInteractiveAuthentication no\nAllowTcpForwarding no\nAllowStreamLocalForwarding no\nSetEnv PATH=/usr/bin:/bin%s\n",
		s.path("host"), s.path("user.pub"), &variables)
	hostKey, err := os.ReadFile(s.path("host.pub"))
	must(tb, err)
	s.write("known_hosts", "desk %s", hostKey)
	s.write("config", "Host *\nHostName 127.0.0.1\nPort %d\nHostKeyAlias desk\nIdentityFile %s\nIdentitiesOnly yes\n"+
		"UserKnownHostsFile %s\nGlobalKnownHostsFile none\nRequestTTY force\nRemoteCommand tmux attach\n",
		listener.Addr().(*net.TCPAddr).Port, s.path("user"), s.path("known_hosts"))
	// ssh finds its settings by the account's home, whatever HOME says.
	s.write("ssh", "#!/bin/sh\nexec %s -F %s \"$@\"\n", proc.LookPath("ssh", os.Getenv("PATH")), s.path("config"))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn)
		}
	}()
	return s
}

func (s *SSHD) path(name string) string { return filepath.Join(s.dir, name) }

func (s *SSHD) write(name, format string, args ...any) {
	must(s.tb, os.WriteFile(s.path(name), fmt.Appendf(nil, format, args...), 0o700))
}

func (s *SSHD) serve(conn net.Conn) {
	fromServer, toClient := io.Pipe()
	s.mu.Lock()
	s.links = append(s.links, &sshLink{conn, toClient})
	s.mu.Unlock()
	sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", s.path("sshd_config"), "-E", s.path("log"))
	sshd.Stdin, sshd.Stdout = conn, toClient
	go io.Copy(conn, fromServer) //nolint:errcheck // ends with either side
	_ = sshd.Run()
	_ = toClient.Close()
}

// Env gives a client an ssh that knows this server, and no other.
func (s *SSHD) Env() []string {
	return []string{"PATH=" + s.dir + string(os.PathListSeparator) + os.Getenv("PATH")}
}

// Prompt has ssh ask about the host's key, and then for this passphrase.
func (s *SSHD) Prompt(passphrase string) {
	must(s.tb, os.Remove(s.path("known_hosts")))
	must(s.tb, exec.Command("ssh-keygen", "-q", "-p", "-a", "1", "-P", "", "-N", passphrase, "-f", s.path("user")).Run())
}

// Cut closes every connection.
func (s *SSHD) Cut() { s.each(func(link *sshLink) { _ = link.client.Close() }) }

// Stall leaves every connection open and silent, as a client finds it after sleep.
func (s *SSHD) Stall() { s.each(func(link *sshLink) { _ = link.server.Close() }) }

// Connections counts those made so far.
func (s *SSHD) Connections() (count int) {
	s.each(func(*sshLink) { count++ })
	return count
}

func (s *SSHD) each(do func(*sshLink)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, link := range s.links {
		do(link)
	}
}
