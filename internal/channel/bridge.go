package channel

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session"
)

const longestPause = 2 * time.Minute

// A Conversation is a stored one that was joined as a client of text alone.
type Conversation interface {
	Handle(api.Event)
	Close()
}

// A Host is the gateway, as a Bridge needs it.
type Host struct {
	// Join enters a conversation, in which the model can settle no request. send must not wait.
	Join func(id string, send func(api.Event)) (Conversation, error)
	// Stored is what the disk has of a conversation. It reports false if that cannot be known.
	Stored   func(id string) ([]session.Exchange, bool)
	Settle   func(id string, decision api.Decision) (api.Authorization, error)
	MarkRead func(taskID string)
	// Stay keeps the gateway from leaving until Leave, unless it already is.
	Stay  func() bool
	Leave func()
	// Hold asks an idle gateway to wait for messages to go out. It can still be replaced.
	Hold func(bool)
	// Rerouted is called when news may have somewhere new to go.
	Rerouted func()
	Locale   string
	Log      *slog.Logger
}

// words are assets/text/channel. Most are formats for package fmt.
type words struct {
	Help, New, Cleared, Compacted, Sources            string
	Failed, Warning, NoAnswer, CutShort, Restarted    string
	OnlyText, Encrypted, NotPrivate, ResultTooLong    string
	TaskAsks, ToolAsks, TooLong, Reply, Closed, Which string
	Choices                                           map[api.Decision]string
	Outcomes                                          map[string]string // by status
}

func wordsFor(locale string) *words { return assets.Words[words]("channel", locale) }

// A Bridge joins one Channel to the assistant.
type Bridge struct {
	name, path string
	channel    Channel
	host       Host
	words      *words
	workers    sync.WaitGroup
	sendable   bell

	mu    sync.Mutex
	state state
	// heard says that the last Receive worked. Nothing is sent otherwise, since its echoes tell what already was.
	heard     bool
	problems  map[string]string // by job
	chats     map[string]bell   // by room
	questions []*question
}

// A bell wakes one worker. Rings that come while it is busy count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// NewBridge goes on from what path holds for the account.
func NewBridge(name, account, path string, channel Channel, host Host) (*Bridge, error) {
	stored, err := loadState(path, account)
	if err != nil {
		return nil, err
	}
	return &Bridge{
		name: name, path: path, channel: channel, host: host, words: wordsFor(host.Locale), sendable: newBell(),
		state: stored, problems: map[string]string{}, chats: map[string]bell{},
	}, nil
}

// Run returns when ctx is done and every conversation is closed.
func (b *Bridge) Run(ctx context.Context) {
	b.workers.Go(func() { b.deliver(ctx) })
	for b.persist(ctx, receiving, func() error { return b.receive(ctx) }) {
		b.wakeChats(ctx)
	}
	b.workers.Wait()
}

// The jobs that can fail.
const (
	receiving = "receive"
	sending   = "send"
	storing   = "store"
)

// Health does not wait for the network.
func (b *Bridge) Health() api.Channel {
	b.mu.Lock()
	defer b.mu.Unlock()
	health := api.Channel{Name: b.name, State: api.Connecting, Unsent: len(b.state.Outbox)}
	if health.Problem = cmp.Or(b.problems[receiving], b.problems[sending], b.problems[storing]); health.Problem != "" {
		health.State = api.Unavailable
	} else if b.heard {
		health.State = api.Connected
	}
	return health
}

// persist tries a job, at growing intervals, until it works. It reports false if ctx ends first.
func (b *Bridge) persist(ctx context.Context, job string, try func() error) bool {
	pauses := backoff.NewExponentialBackOff()
	pauses.MaxInterval = longestPause
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if ctx.Err() == nil {
			b.report(job, err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return ctx.Err() == nil
}

func (b *Bridge) report(job string, err error) {
	problem := ""
	if err != nil {
		problem = plain.Clip(plain.Line(err.Error()), 400)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if problem != "" && b.problems[job] == "" {
		b.host.Log.Warn("channel.failed", "channel", b.name, "job", job, "message", problem)
	}
	if b.problems[job] = problem; job == receiving {
		b.heard = err == nil
	}
	b.wakeSender()
}

// change stores a change of the state. If that fails, nothing has changed. It needs b.mu.
func (b *Bridge) change(edit func(*state)) error {
	next := b.state.clone()
	edit(&next)
	if err := next.save(b.path); err != nil {
		return err
	}
	rerouted := next.Home != b.state.Home
	b.state, b.problems[storing] = next, ""
	if b.wakeSender(); rerouted {
		b.host.Rerouted()
	}
	return nil
}

// update is change for those who do not hold b.mu.
func (b *Bridge) update(edit func(*state)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.change(edit)
}

// wakeSender needs b.mu.
func (b *Bridge) wakeSender() {
	due := b.heard && len(b.state.Outbox) > 0
	if b.host.Hold(due && b.problems[sending] == ""); due {
		b.sendable.ring()
	}
}
