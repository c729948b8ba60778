package standin

import (
	"slices"
	"sync"
	"time"
)

// What is heard and said when the script has run out.
const (
	DefaultTranscript = "Hello there."
	DefaultReply      = "Hi, how can I help?"
)

// Transcripts with a meaning of their own, for Hear.
const (
	Unintelligible = "<unintelligible>" // transcription fails
	Ambient        = "<ambient>"        // smart turn rejects the sound, and no reply follows
)

// Reply scripts one response: speech, then calls.
type Reply struct {
	Text   string
	PCM    []int16       // at the session's output rate; nil is a tone
	Length time.Duration // of the tone; zero is 400 ms
	Calls  []Call
	Paced  bool          // audio comes at the speed it plays, not at once
	Haste  time.Duration // is taken off the 50 ms between the pieces of a Paced reply

	Hold          *Gate
	DropAt        Point // the socket is cut there
	Fault         Fault // comes in place of the content
	OutrunsCancel bool  // a cancel loses the race: the reply completes, and the cancel is refused
}

// Call is a tool call. Empty Arguments are "{}".
type Call struct{ Name, Arguments string }

// Point is a place in a reply.
type Point int

// The points, in order.
const (
	BeforeCreated Point = iota + 1
	BeforeAudio         // after response.created
	MidAudio            // after half of the words and audio
	MidArguments        // half-way through the first call
	BeforeDone          // only response.done is left
)

// Gate holds one reply at a point, until it is opened or the reply is cancelled.
type Gate struct {
	at              Point
	reached, opened chan struct{}
	reach, open     sync.Once
}

// NewGate is a closed gate.
func NewGate(at Point) *Gate {
	return &Gate{at: at, reached: make(chan struct{}), opened: make(chan struct{})}
}

// Reached is closed when the reply is at the gate.
func (g *Gate) Reached() <-chan struct{} { return g.reached }

// Open lets the reply go on.
func (g *Gate) Open() { g.open.Do(func() { close(g.opened) }) }

// Reply queues the next responses, whichever connection asks for them.
func (s *Server) Reply(replies ...Reply) {
	s.locked(func() { s.replies = append(s.replies, replies...) })
}

// Hear queues transcripts, one for each commit that holds a sound.
func (s *Server) Hear(transcripts ...string) {
	s.locked(func() { s.transcripts = append(s.transcripts, transcripts...) })
}

// Refuse turns the next n upgrades away.
func (s *Server) Refuse(n int, fault Fault) {
	s.locked(func() { s.refusals = append(s.refusals, slices.Repeat([]Fault{fault}, n)...) })
}

// DropOn cuts the socket at the nth client frame of that type from now, which is lost.
func (s *Server) DropOn(eventType string, n int) {
	s.locked(func() { s.dropOn, s.dropAfter = eventType, n })
}

// Drop cuts the open sockets with no close frame.
func (s *Server) Drop() { s.eachOpen((*conn).drop) }

// CloseIdle closes the open sessions as their idle timer would.
func (s *Server) CloseIdle() { s.eachOpen((*conn).closeIdle) }

// Expire closes the open sessions as their time limit would.
func (s *Server) Expire() { s.eachOpen((*conn).expire) }

// Fail reports a fault on the open sessions.
func (s *Server) Fail(fault Fault) { s.eachOpen(func(c *conn) { c.fail(fault) }) }

// Inject sends a frame as it is on the open sessions.
func (s *Server) Inject(frame string) { s.eachOpen(func(c *conn) { c.write([]byte(frame)) }) }

func (s *Server) eachOpen(do func(*conn)) {
	s.locked(func() {
		for _, c := range s.open() {
			do(c)
		}
	})
}
