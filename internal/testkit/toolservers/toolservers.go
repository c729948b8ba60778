// Package toolservers runs real MCP servers and a real HTTP API, none of them ours, on loopback.
package toolservers

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/testkit"
	"qwenaudio/internal/testkit/agents"
)

// Path is the setting under which the commands mcp-server-everything and mcp-server-filesystem are found.
func Path(tb testing.TB) string {
	return "PATH=" + npmBin(tb) + ":" + testkit.Node(tb) + ":" + os.Getenv("PATH")
}

func npmBin(tb testing.TB) string {
	return testkit.NPM(tb, "@modelcontextprotocol/server-everything@2026.8.31", "@modelcontextprotocol/server-filesystem@2026.8.31")
}

// onLoopback is loaded before server-everything, which would listen on every interface.
const onLoopback = `data:text/javascript,import {Server} from "node:net"; const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) { return listen.call(this, port, "127.0.0.1", ...rest) }`

// A Service listens until the test ends.
type Service struct {
	URL string

	tb      testing.TB
	address string
	command func() *exec.Cmd
	child   *proc.Child
}

// Everything is server-everything on Streamable HTTP.
func Everything(tb testing.TB) *Service {
	s := newService(tb, func(port string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(testkit.Node(tb), "node"), "--import", onLoopback, filepath.Join(npmBin(tb), "mcp-server-everything"), "streamableHttp")
		cmd.Env = []string{"PORT=" + port}
		return cmd
	})
	s.URL += "/mcp"
	return s
}

// OpenCode is that agent's HTTP server. document is the path of the OpenAPI 3.1 document that it publishes.
func OpenCode(tb testing.TB) (s *Service, document string) {
	home := tb.TempDir()
	s = newService(tb, func(port string) *exec.Cmd {
		cmd := exec.Command("/bin/sh", "-c", `exec "$OPENCODE_BIN" serve --hostname 127.0.0.1 --port "$0"`, port)
		cmd.Dir, cmd.Env = home, append(agents.BareOpenCode(tb), "HOME="+home, "TMPDIR="+home)
		return cmd
	})
	var content []byte
	testkit.Eventually(tb, "the OpenAPI document", func() bool {
		response, err := (&http.Client{Timeout: testkit.Patience / 6}).Get(s.URL + "/doc")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		content, err = io.ReadAll(response.Body)
		return err == nil && strings.Contains(string(content), `"openapi"`)
	})
	document = filepath.Join(home, "openapi.json")
	if err := os.WriteFile(document, content, 0o600); err != nil {
		tb.Fatal(err)
	}
	return s, document
}

func newService(tb testing.TB, command func(port string) *exec.Cmd) *Service {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	s := &Service{URL: "http://" + address.String(), tb: tb, address: address.String()}
	s.command = func() *exec.Cmd { return command(strconv.Itoa(address.Port)) }
	s.Start()
	tb.Cleanup(s.Stop)
	return s
}

// Start runs it anew on the same port, after Stop.
func (s *Service) Start() {
	var err error
	if s.child, err = proc.Start(s.command()); err != nil {
		s.tb.Fatal(err)
	}
	testkit.Eventually(s.tb, "a listener on "+s.address, func() bool {
		conn, err := net.Dial("tcp", s.address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

// Stop kills it.
func (s *Service) Stop() { s.child.Stop(0) }
