package external

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"qwenaudio/internal/mcpclient"
	"qwenaudio/internal/proc"
	"qwenaudio/session/tools/external/toolfile"
)

const (
	stopGrace = 500 * time.Millisecond
	// exitLag is how long after its pipes close a process is taken to be still alive.
	exitLag = 2 * time.Second
	// writeLimit frees a call from a server that has stopped reading.
	writeLimit = 5 * time.Second
	keptOutput = 8 << 10
)

// A process is an MCP server on standard input and output.
type process struct {
	transport *mcp.IOTransport
	child     *proc.Child
	secrets   toolfile.Secrets
	stderr    []byte // its end; read only once the child is done
}

func startProcess(endpoint toolfile.Endpoint, secrets toolfile.Secrets, limit *mcpclient.Limit) (*process, error) {
	if info, err := os.Stat(endpoint.Dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("its directory %s is not there", endpoint.Dir)
	}
	program, err := findProgram(endpoint)
	if err != nil {
		return nil, err
	}
	p := &process{secrets: secrets}
	cmd := exec.Command(program, endpoint.Args...)
	cmd.Dir, cmd.Stderr, cmd.Env = endpoint.Dir, p, []string{}
	for name, value := range endpoint.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	theirs, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	output, written := io.Pipe()
	cmd.Stdin, cmd.Stdout = theirs, written
	if p.child, err = proc.Start(cmd); err != nil {
		return nil, errors.Join(err, input.Close())
	}
	go func() {
		<-p.child.Done()
		written.Close()
	}()
	p.transport = &mcp.IOTransport{Reader: messagesOf(output, limit), Writer: timedWriter{input}}
	return p, nil
}

// findProgram searches the client's PATH, which is not the gateway's.
func findProgram(endpoint toolfile.Endpoint) (string, error) {
	name, where := endpoint.Command, "on the PATH"
	if proc.IsPath(name) {
		if where = "there"; !filepath.IsAbs(name) {
			name = filepath.Join(endpoint.Dir, name)
		}
	}
	if program := proc.LookPath(name, endpoint.Env["PATH"]); program != "" {
		return program, nil
	}
	return "", fmt.Errorf("the program %q is not %s, or cannot be run", name, where)
}

// messagesOf drops the banners and log lines that many servers print among their messages, at which the SDK would hang up.
func messagesOf(output io.ReadCloser, limit *mcpclient.Limit) io.ReadCloser {
	messages, sink := io.Pipe()
	go func() {
		defer output.Close()
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, mcpclient.MaxMessageBytes)
		for lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				_, _ = sink.Write(slices.Concat(line, []byte("\n"))) // once nobody reads, the output is only drained
			}
		}
		if lines.Err() != nil {
			limit.Pass()
		}
		sink.CloseWithError(limit.Err())
	}()
	return messages
}

type timedWriter struct{ *os.File }

func (w timedWriter) Write(message []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(writeLimit))
	return w.File.Write(message)
}

// Write takes the server's standard error.
func (p *process) Write(output []byte) (int, error) {
	p.stderr = append(p.stderr, output...)
	if excess := len(p.stderr) - keptOutput; excess > 0 {
		_, p.stderr, _ = bytes.Cut(p.stderr[excess:], []byte("\n")) // whole lines, so that no secret is kept in part
	}
	return len(output), nil
}

// exit says how the process ended, or is nil if it has not.
func (p *process) exit() error {
	select {
	case <-p.child.Done():
	case <-time.After(exitLag):
		return nil
	}
	status := "exit status 0"
	if err := p.child.Wait(); err != nil {
		status = err.Error()
	}
	// A runtime's last line is often its version, or a frame of the stack.
	var last, lastError string
	for line := range strings.Lines(p.secrets.Hide(string(p.stderr))) {
		if line = strings.TrimSpace(line); strings.Contains(line, "Error: ") {
			lastError = line
		}
		last = cmp.Or(line, last)
	}
	if last == "" {
		return fmt.Errorf("it ended (%s)", status)
	}
	return fmt.Errorf("it ended (%s) after saying: %s", status, cmp.Or(lastError, last))
}

func (p *process) stop() {
	_ = p.transport.Writer.Close()
	_ = p.transport.Reader.Close()
	p.child.Stop(stopGrace)
}
