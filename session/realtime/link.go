package realtime

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
	"qwenaudio/session"
)

const (
	// backlog holds the frames that come while we write, or run a tool.
	backlog = 1024
	// A link that has been quiet for so long may have died unnoticed, as across a laptop's sleep.
	suspectAfter = 20 * time.Second
	// A session this close to its cap is replaced, so that the cap does not fall in an answer.
	capMargin = 5 * time.Minute
)

// patience is how long each kind of wait may take.
type patience struct {
	connect, write, ack time.Duration
	brief               time.Duration // for what the user should not be kept waiting on
	doubt               time.Duration // for what a service may refuse by saying nothing
	answer              time.Duration
}

// A link is one connection, and what we know of the session behind it.
// Only the Voice's goroutine uses it.
type link struct {
	service  *service
	patience patience
	socket   *websocket.Conn
	ctx      context.Context
	close    context.CancelFunc
	frames   chan serverFrame // closes when the connection ends
	ended    *fault           // why; to be read after that

	// These go by the wall clock, which counts the time that the machine slept.
	opened, lastFrame time.Time

	seen  map[string]int // frames, by type
	setup *setup
	// uploaded is all the audio that it was sent, and stoppedAt is where in that it last heard speech stop.
	uploaded, stoppedAt time.Duration
	speaking            bool // by the service's detection
	preamble            string
	held                []*heldTurn

	reporter session.Reporter // of the latest turn
	hearing  *hearing         // likewise; nil unless it was spoken
	owed     *hearing         // of the latest turn that was answered
	pieces   map[string]*piece
	reply    *reply
	finished map[string]bool // responses, by id
}

func dial(ctx context.Context, s *service, waits patience) (*link, error) {
	client := transport.WithoutRedirects(s.network.Client())
	ctx, cancel := context.WithTimeout(ctx, waits.connect)
	defer cancel()
	socket, answer, err := websocket.Dial(ctx, s.address.String(), &websocket.DialOptions{HTTPClient: client, HTTPHeader: s.header}) //nolint:bodyclose // Dial closes it
	if err != nil {
		return nil, s.dialFault(answer, err)
	}
	socket.SetReadLimit(api.MaxFrameBytes)
	l := &link{
		service: s, patience: waits, socket: socket, frames: make(chan serverFrame, backlog), opened: time.Now().Round(0),
		seen: map[string]int{}, pieces: map[string]*piece{}, finished: map[string]bool{},
	}
	l.ctx, l.close = context.WithCancel(context.Background())
	go l.read()
	return l, nil
}

func (l *link) read() {
	defer close(l.frames)
	defer func() { _ = l.socket.CloseNow() }()
	for {
		_, data, err := l.socket.Read(l.ctx)
		if err != nil {
			l.ended = l.service.readFault(err)
			return
		}
		var frame serverFrame
		_ = json.Unmarshal(data, &frame) // a field of an unforeseen type leaves the others good
		frame.Type = commonName(frame.Type)
		select {
		case l.frames <- frame:
		case <-l.ctx.Done():
		}
	}
}

// send reports no failure. One ends the connection, and the reader learns the better reason.
func (l *link) send(frame clientFrame) {
	data, err := plain.JSON(frame)
	if err != nil {
		l.close()
		return
	}
	ctx, cancel := context.WithTimeout(l.ctx, l.patience.write)
	defer cancel()
	_ = l.socket.Write(ctx, websocket.MessageText, data)
}

// await takes frames until done holds.
func (l *link) await(ctx context.Context, limit time.Duration, done func() bool) error {
	deadline := time.NewTimer(limit)
	defer deadline.Stop()
	for !done() {
		select {
		case frame, open := <-l.frames:
			if err := l.observe(frame, open); err != nil {
				return err
			}
		case <-deadline.C:
			return &fault{stalled, "it did not answer in time"}
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// request sends frames, and waits for an ack to each.
func (l *link) request(ctx context.Context, limit time.Duration, ack string, frames ...clientFrame) error {
	want := l.seen[ack] + len(frames)
	for _, frame := range frames {
		l.send(frame)
	}
	return l.await(ctx, limit, func() bool { return l.seen[ack] >= want })
}

func (l *link) add(ctx context.Context, limit time.Duration, items ...item) error {
	frames := make([]clientFrame, len(items))
	for i := range items {
		frames[i] = clientFrame{Type: createItem, Item: &items[i]}
	}
	return l.request(ctx, limit, itemCreated, frames...)
}

// observe acts on one receive from frames. After an error the link is not to be used.
func (l *link) observe(frame serverFrame, open bool) error {
	if !open {
		return l.ended
	}
	l.lastFrame = time.Now().Round(0)
	l.seen[frame.Type]++
	switch frame.Type {
	case errorFrame:
		return l.complain(frame.Error)
	case "":
		if frame.Code != "" || frame.Message != "" {
			return l.complain(complaint{Code: frame.Code, Message: frame.Message})
		}
	case speechStarted, speechStopped:
		l.speaking, l.stoppedAt = frame.Type == speechStarted, time.Duration(frame.AudioEndMs)*time.Millisecond
		if l.speaking && l.hearing != nil {
			l.reporter.SpeechBegan()
		}
	case audioCommitted, transcriptGrew, transcriptDone, transcriptFailed:
		l.transcribe(frame)
	default:
		return l.follow(frame)
	}
	return nil
}

func (l *link) complain(c complaint) error {
	switch problem := l.service.complained(c, rejected); problem.kind {
	case harmless:
	case emptyCommit:
		// That answers the commit. What it refused must not count against the next.
		l.seen[audioCommitted]++
		l.send(clientFrame{Type: clearAudio})
	default:
		return problem
	}
	return nil
}

// probe ends a quiet link that does not answer a ping, while the user is still speaking.
func (l *link) probe() {
	if time.Since(l.lastFrame) < suspectAfter {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(l.ctx, l.patience.brief)
		defer cancel()
		if errors.Is(l.socket.Ping(ctx), context.DeadlineExceeded) {
			l.close()
		}
	}()
}

func (l *link) nearCap() bool {
	limit := time.Duration(l.service.SessionMinutes) * time.Minute
	return limit > 0 && time.Since(l.opened) > limit-capMargin
}
