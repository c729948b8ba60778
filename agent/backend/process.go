package backend

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

// stopGrace is how long a process gets after its input closes, and again after it is told to end.
const stopGrace = time.Second

// A process is one running agent, which serves any number of sessions.
type process struct {
	agent  Agent // the one that started it; others may differ in name, model or role
	launch *launch
	key    string
	log    *slog.Logger
	output tail

	life   context.Context
	end    context.CancelCauseFunc
	served atomic.Bool

	ready chan struct{} // closes once conn and can are set, if it starts at all
	conn  *acp.Connection
	can   acp.AgentCapabilities
	// hungUp closes when it can answer no more; exited, once exit says why and nothing of it is left.
	hungUp chan struct{}
	exited chan struct{}
	exit   error

	// Under the pool's lock.
	users   int
	retired bool // it gets no more sessions, and ends with its last
	idle    *time.Timer

	mu       sync.Mutex
	children []*proc.Child
	sessions map[string]*openSession
	turns    map[string]*turn
	parked   map[string][]byte
}

func newProcess(a Agent, l *launch, key string, log *slog.Logger) *process {
	p := &process{
		agent: a, launch: l, key: key, log: log.With("backend", a.Backend),
		ready: make(chan struct{}), hungUp: make(chan struct{}), exited: make(chan struct{}),
		sessions: map[string]*openSession{}, turns: map[string]*turn{}, parked: map[string][]byte{},
	}
	p.life, p.end = context.WithCancelCause(context.Background())
	return p
}

// run is the whole life of the process, which begins once its rivals have exited.
func (p *process) run(rivals []*process) {
	err := p.prepare(rivals)
	if err == nil {
		err = p.serve()
	}
	p.exit = cmp.Or(context.Cause(p.life), err)
	p.end(p.exit)
	for _, child := range p.childList() {
		child.Stop(stopGrace)
	}
	p.log.Info("agent.exited", "code", codeOf(p.exit))
	close(p.exited)
}

func (p *process) prepare(rivals []*process) error {
	for _, rival := range rivals {
		select {
		case <-rival.exited:
		case <-p.life.Done():
			return p.life.Err()
		}
	}
	for _, missing := range p.agent.downloads {
		if err := p.agent.world.download(p.life, missing); err != nil {
			return err
		}
	}
	for path, content := range p.launch.files {
		if err := safefile.Replace(path, []byte(content)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(p.agent.Workspace, safefile.DirMode); err != nil || p.launch.prepare == nil {
		return err
	}
	return p.launch.prepare(p)
}

// serve returns once the agent has exited, with the error to report if nobody asked it to.
func (p *process) serve() error {
	// Not cmd's own pipes: Wait would close them with the agent's last words unread.
	stdout, agentsOut, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	cmd := p.command(p.launch.argv)
	cmd.Stdout = agentsOut
	stdin, _ := cmd.StdinPipe() // if that fails, so does Start
	child, err := p.start(cmd)
	agentsOut.Close()
	if err != nil {
		return err
	}
	p.log.Info("agent.started", "agentPid", child.PID())
	p.connect(stdin, stdout)
	go p.greet()
	select {
	case <-p.life.Done():
	case <-p.hungUp:
	case <-child.Done():
	}
	stdin.Close()
	select {
	case <-child.Done():
	case <-time.After(stopGrace):
		child.Stop(stopGrace)
	}
	_ = stdout.SetReadDeadline(time.Now().Add(stopGrace)) // a process that escaped us may hold the pipe
	<-p.hungUp
	how := "it exited"
	if err := child.Wait(); err != nil {
		how = err.Error()
	}
	return failf(codeExited, "%s stopped unexpectedly (%s)%s", p.agent.Label, how, p.lastWords())
}

// command runs in the workspace, so that no project's files configure a process that all projects share.
func (p *process) command(argv []string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir, cmd.Stderr = p.launch.env.list(), p.agent.Workspace, &p.output
	return cmd
}

func (p *process) start(cmd *exec.Cmd) (*proc.Child, error) {
	p.mu.Lock() // began must know of it before it can do anything
	defer p.mu.Unlock()
	child, err := proc.StartMarked(cmd)
	if err != nil {
		return nil, failf(codeFailed, "%s cannot be started: %v", p.agent.Label, err)
	}
	p.children = append(p.children, child)
	return child, nil
}

func (p *process) greet() {
	reply, err := ask[acp.InitializeResponse](p.life, p, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber,
		ClientInfo:      &acp.Implementation{Name: "qwenaudio", Version: api.Version},
	})
	if err == nil && reply.ProtocolVersion != acp.ProtocolVersionNumber {
		err = failf(codeProtocol, "%s speaks version %d of ACP, and we speak %d", p.agent.Label, reply.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	if err != nil {
		p.end(err)
		return
	}
	p.can = reply.AgentCapabilities
	close(p.ready)
}

// ask makes a request that should take no time.
func ask[Reply any](ctx context.Context, p *process, method string, params any) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, p.agent.world.Settings.Millis(config.BackendTimeout))
	defer cancel()
	return request[Reply](ctx, p, method, params)
}

func request[Reply any](ctx context.Context, p *process, method string, params any) (Reply, error) {
	reply, err := acp.SendRequest[Reply](p.conn, ctx, method, params)
	if err != nil {
		err = p.explain(ctx, method, err)
	}
	return reply, err
}

func (p *process) disconnected() bool { return isClosed(p.hungUp) }

func (p *process) childList() []*proc.Child {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.children)
}

func (p *process) began(pid int) bool {
	return slices.ContainsFunc(p.childList(), func(child *proc.Child) bool { return child.Began(pid) })
}
