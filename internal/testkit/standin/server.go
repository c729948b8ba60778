// Package standin is a strict loopback stand-in for the realtime voice services.
// It follows their published protocols and shares no code with our client.
//
// A test starts a Server, scripts it (Reply, Hear), disturbs it (Drop, CloseIdle,
// Refuse, Fail) and inspects what arrived (Frames, Committed, Responses). A mistake
// that a correct client never makes is a violation, and fails the test at clean-up.
package standin

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"qwenaudio/config"
)

// Key is the only API key that is accepted.
const Key = "sk-standin"

// Options choose the service and how it behaves.
type Options struct {
	Dialect         Dialect
	Quirks          []Quirk
	TLS             bool
	Models, Voices  []string      // accepted besides the documented ones
	IdleAfter       time.Duration // without a response; zero is the service's own limit
	Lifetime        time.Duration // of a session; zero is the service's own limit
	AllowViolations bool          // do not fail the test for them
}

// Server is one service. Its methods are safe from any goroutine.
type Server struct {
	URL    string // the endpoint, without a query
	CAFile string // with TLS, the certificate to trust, as PEM

	options Options
	dialect dialect
	http    *httptest.Server
	running sync.WaitGroup

	mu          sync.Mutex // guards the rest, and every conn
	conns       []*conn
	upgrades    []Connection
	replies     []Reply
	transcripts []string
	refusals    []Fault
	dropOn      string
	dropAfter   int
	slotFreeAt  time.Time
	frames      []Frame
	committed   [][]int16
	responses   []*record
	violations  []string
	ids         int
	stopped     bool
}

// Start serves until the test ends. Start it before the client, so that it stops after it.
func Start(tb testing.TB, o Options) *Server {
	tb.Helper()
	if _, err := officialSchemas(); err != nil {
		tb.Fatal(err)
	}
	s := &Server{options: o, dialect: o.Dialect.facts()}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.upgrade))
	if o.TLS {
		s.http.StartTLS()
		s.CAFile = filepath.Join(tb.TempDir(), "ca.pem")
		certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw})
		if err := os.WriteFile(s.CAFile, certificate, 0o600); err != nil {
			tb.Fatal(err)
		}
	} else {
		s.http.Start()
	}
	s.URL = "ws" + strings.TrimPrefix(s.http.URL, "http") + s.dialect.path
	tb.Cleanup(func() {
		s.stop()
		if violations := s.Violations(); len(violations) > 0 && !o.AllowViolations {
			tb.Errorf("the client broke the %s protocol:\n%s", o.Dialect, strings.Join(violations, "\n"))
		}
	})
	return s
}

func (s *Server) stop() {
	s.locked(func() {
		s.stopped = true
		for _, c := range s.conns {
			c.abort()
		}
	})
	s.http.Close()
	s.running.Wait()
}

// Client is an HTTP client that trusts the server's certificate.
func (s *Server) Client() *http.Client { return s.http.Client() }

// Model is the model that Env selects; speech-to-speech has none.
func (s *Server) Model() string { return s.dialect.model }

// Env is the NAME=value settings that point the program at this server.
func (s *Server) Env() []string {
	var env []string
	set := func(setting *config.Setting, value string) { env = append(env, setting.Name+"="+value) }
	set(config.Provider, s.dialect.provider)
	if s.is(SpeechToSpeech) {
		set(config.SpeechToSpeechURL, s.URL)
	} else {
		set(config.RealtimeURL, s.URL)
		set(config.RealtimeModel, s.dialect.model)
		set(s.dialect.key, Key)
	}
	if s.CAFile != "" {
		set(config.CAFile, s.CAFile)
	}
	return env
}

func (s *Server) upgrade(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	c := s.accept(w, r)
	s.mu.Unlock()
	if c != nil {
		defer s.running.Done()
		c.read()
	}
}

func (s *Server) accept(w http.ResponseWriter, r *http.Request) *conn {
	if s.stopped {
		return nil
	}
	index := len(s.upgrades)
	s.upgrades = append(s.upgrades, Connection{URL: r.URL, Host: r.Host, Header: r.Header.Clone(), At: time.Now()})
	if r.URL.Path != s.dialect.path || r.Header.Get("OpenAI-Beta") != "" {
		s.violate("upgrade of %s: wrong path, or a beta header", r.URL.Path)
		http.NotFound(w, r)
		return nil
	}
	fault := s.admit(r)
	if fault != 0 && !s.refusesLate(fault) {
		s.refuseUpgrade(w, fault)
		return nil
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		s.violate("upgrade: %v", err)
		return nil
	}
	s.running.Add(1)
	busy := s.is(SpeechToSpeech) && (len(s.open()) > 0 || time.Now().Before(s.slotFreeAt))
	c := newConn(s, socket, index, r.URL.Query().Get("model"))
	s.conns = append(s.conns, c)
	switch {
	case busy:
		c.sendError(refusal{code: "session_limit_reached", message: "All session slots are in use."})
		c.close(websocket.StatusPolicyViolation, "All session slots are in use")
	case fault != 0:
		c.failAtStart(fault)
	default:
		c.begin()
	}
	return c
}

// admit is the reason to turn an upgrade away, or zero.
func (s *Server) admit(r *http.Request) Fault {
	name := r.URL.Query().Get("model")
	_, known := s.dialect.models[name]
	switch {
	case len(s.refusals) > 0:
		return shift(&s.refusals, 0)
	case s.is(SpeechToSpeech):
		return 0
	case r.Header.Get("Authorization") != "Bearer "+Key:
		return BadKey
	case !known && !slices.Contains(s.options.Models, name):
		return WrongModel
	}
	return 0
}

func (s *Server) open() []*conn {
	return slices.DeleteFunc(slices.Clone(s.conns), func(c *conn) bool { return c.closed })
}

func (s *Server) is(d Dialect) bool { return s.options.Dialect&d != 0 }

func (s *Server) has(q Quirk) bool { return slices.Contains(s.options.Quirks, q) }

func (s *Server) newID(prefix string) string {
	s.ids++
	return fmt.Sprintf("%s_standin%d", prefix, s.ids)
}

func (s *Server) violate(format string, args ...any) {
	s.violations = append(s.violations, fmt.Sprintf(format, args...))
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

func (s *Server) lifetime() time.Duration { return cmp.Or(s.options.Lifetime, s.dialect.lifetime) }

// shift takes the head of a queue, or fallback if it is empty.
func shift[T any](queue *[]T, fallback T) T {
	if len(*queue) == 0 {
		return fallback
	}
	head := (*queue)[0]
	*queue = (*queue)[1:]
	return head
}

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
