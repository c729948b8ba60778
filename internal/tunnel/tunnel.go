package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/proc"
)

const (
	// redialLimit is how long ssh may take with nobody at its prompts.
	redialLimit = 25 * time.Second
	// sshFailed is ssh's exit code for its own failures; any other is the remote command's.
	sshFailed = 255
	// notFound is a shell's exit code for a command that is not there.
	notFound = 127
)

// A Tunnel outlives its ssh processes. They end with this one, since their input then closes.
type Tunnel struct {
	// Greeting is that of the first connection.
	Greeting

	target  Target
	request Request

	mu      sync.Mutex // held while ssh connects
	session *yamux.Session
}

// Open connects. Until it returns, ssh may ask for a password or about a host key, and what it says goes to console.
func Open(ctx context.Context, target Target, request Request, console io.Writer) (t *Tunnel, err error) {
	request.Directory, request.Assistant = target.Directory, target.Assistant
	t = &Tunnel{target: target, request: request}
	t.Greeting, err = t.connect(ctx, console)
	return t, err
}

// Dial opens a stream to the bridge, first connecting again if the link has dropped.
func (t *Tunnel) Dial(ctx context.Context, _, _ string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, redialLimit)
	defer cancel()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.session.IsClosed() {
		if _, err := t.connect(ctx, nil); err != nil {
			return nil, err
		}
	}
	conn, err := t.session.Open()
	if err != nil {
		return nil, fmt.Errorf("the link to %s has dropped", t.target.Host)
	}
	return stream{conn}, nil
}

// HangUp ends the present ssh.
func (t *Tunnel) HangUp() {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.session.Close()
}

// connect keeps ssh off the terminal unless it has a console.
func (t *Tunnel) connect(ctx context.Context, console io.Writer) (greeting Greeting, err error) {
	args := t.target.arguments()
	if console == nil {
		args = append([]string{"-o", "BatchMode=yes"}, args...)
	}
	said := &remarks{console: console}
	ssh := exec.Command("ssh", args...)
	ssh.Stderr, ssh.WaitDelay = said, time.Second // a ControlPersist master keeps that pipe open
	if console == nil {
		proc.LeaveTerminal(ssh) // a jump host's ssh does not inherit BatchMode
	}
	input, _ := ssh.StdinPipe() // if these fail, so does Start
	output, _ := ssh.StdoutPipe()
	if err := ssh.Start(); err != nil {
		return greeting, fmt.Errorf("cannot run ssh: %w", err)
	}
	hangUp := func() {
		proc.Dismiss(ssh.Process) // at a prompt, this lets it restore the terminal
		_ = output.Close()
	}
	defer context.AfterFunc(ctx, hangUp)()

	_ = writeLine(input, t.request) // if ssh has gone, reading tells
	reader := newReader(output)
	if err = readLine(reader, &greeting); err == nil && greeting.Error == "" {
		said.mute()
		session, _ := yamux.Client(pipes{reader, input, output}, multiplexing()) // the settings are valid
		t.session = session
		go func() {
			<-session.CloseChan()
			hangUp()
			_ = ssh.Wait()
		}()
		return greeting, nil
	}
	if !errors.Is(err, io.EOF) {
		hangUp()
	}
	_ = ssh.Wait() // the exit code tells
	switch {
	case ctx.Err() != nil:
		return greeting, fmt.Errorf("%s does not answer", t.target.Host)
	case errors.Is(err, io.EOF):
		return greeting, t.explain(ssh.ProcessState.ExitCode(), said.last, console != nil)
	case err == nil:
		err = errors.New(greeting.Error)
	}
	return greeting, fmt.Errorf("on %s: %w", t.target.Host, err)
}

// explain words an ssh that ended before the bridge spoke. Its last words are repeated unless they were shown.
func (t *Tunnel) explain(code int, said string, shown bool) error {
	host := t.target.Host
	switch {
	case code == notFound && t.target.Program != "":
		return fmt.Errorf("there is no %s on %s", t.target.Program, host)
	case code == notFound:
		return fmt.Errorf("qwenaudio is not on the PATH that %s gives to ssh commands, which is not a login's: "+
			"install it there, or name it with --program PATH (in a URL, ?program=PATH)", host)
	case code >= 0 && code != sshFailed:
		return fmt.Errorf("the qwenaudio on %s did not answer, and may be older or the Node edition: "+
			"upgrade it, or name another with --program PATH (in a URL, ?program=PATH)", host)
	case shown:
		return fmt.Errorf("ssh could not connect to %s", host)
	case strings.Contains(said, "Permission denied"):
		return fmt.Errorf("ssh cannot log in to %s again without asking: quit, and run this again with --continue", host)
	}
	return fmt.Errorf("ssh could not connect to %s: %s", host, said)
}

// remarks take ssh's standard error, which holds text of the other machine's choosing.
type remarks struct {
	mu      sync.Mutex
	console io.Writer
	last    string
}

func (r *remarks) Write(written []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text := plain.Text(string(written))
	if r.console != nil {
		fmt.Fprint(r.console, text)
	}
	if text = strings.TrimSpace(text); text != "" {
		r.last = plain.Clip(text[strings.LastIndex(text, "\n")+1:], 200)
	}
	return len(written), nil
}

func (r *remarks) mute() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.console = nil
}
