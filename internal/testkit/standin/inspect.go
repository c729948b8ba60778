package standin

import (
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"
)

// Connection is one upgrade request, accepted or not.
type Connection struct {
	URL      *url.URL
	Host     string
	Header   http.Header
	At       time.Time
	Accepted bool // a session began
	Open     bool
}

// Frame is one message from the client.
type Frame struct {
	Conn int // index into Connections
	Type string
	Data []byte
	At   time.Time
}

// Item is one entry of the conversation.
type Item struct {
	ID         string
	Type       string // message, function_call or function_call_output
	Role       string // of a message
	Text       string // a message's text or transcript, a call's arguments, or an output
	Name       string // of a call
	CallID     string
	Audio      time.Duration
	Images     int
	Incomplete bool // cut short by a cancel
}

// Response is what the model was given for one response, and how that ended.
type Response struct {
	Conn                       int // index into Connections
	Model, Voice, Instructions string
	Tools                      []string
	History                    []Item
	Repeated                   bool      // nothing was new, so it answered the previous turn again
	Status                     string    // empty while it runs, and if the socket went first
	FirstAudio                 time.Time // when its first audio was written to the socket
}

type record struct {
	Response
	firstAudio atomic.Pointer[time.Time] // set by the writer, which takes no lock
}

// Connections lists every upgrade request.
func (s *Server) Connections() []Connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.upgrades)
}

// Frames lists the client's frames of those types, or all of them.
func (s *Server) Frames(types ...string) []Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.frames), func(f Frame) bool { return len(types) > 0 && !slices.Contains(types, f.Type) })
}

// Committed is the audio of each accepted commit or detected turn, at the input rate.
func (s *Server) Committed() [][]int16 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.committed)
}

// Responses lists every response that was started.
func (s *Server) Responses() []Response {
	s.mu.Lock()
	defer s.mu.Unlock()
	responses := make([]Response, len(s.responses))
	for i, r := range s.responses {
		responses[i] = r.Response
		if at := r.firstAudio.Load(); at != nil {
			responses[i].FirstAudio = *at
		}
	}
	return responses
}

// History is the newest connection's conversation as the model would see it now.
func (s *Server) History() []Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) == 0 {
		return nil
	}
	return s.conns[len(s.conns)-1].visibleHistory()
}

// Violations lists the mistakes that a correct client never makes. Lost races and
// wrong settings draw the service's error, but are not among them.
func (s *Server) Violations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.violations)
}
