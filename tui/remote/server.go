package remote

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync"

	"qwenaudio/config"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/proc"
	"qwenaudio/internal/queue"
	"qwenaudio/internal/socket"
)

const longestOrder = 16 << 10

// A Server is a screen's end of the socket.
type Server struct {
	listener net.Listener
	signs    signs
	// reports are made in order, and away from the screen, as they run programs.
	reports *queue.Queue[func()]
	send    func(any)
	closed  chan struct{}
	working sync.WaitGroup
}

// Listen opens this process's socket. Callers wait until Serve.
func Listen(dirs config.Dirs, language string) (*Server, error) {
	prefix, err := socketPrefix(dirs)
	if err != nil {
		return nil, err
	}
	listener, err := socket.Listen(prefix + strconv.Itoa(os.Getpid()))
	if err != nil {
		return nil, err
	}
	return &Server{listener: listener, signs: signs{language: language}, reports: queue.New[func()](), closed: make(chan struct{})}, nil
}

// Serve passes each Query, Call and Untyped to send, in the background, until Close.
func (s *Server) Serve(send func(any)) {
	s.send = send
	s.working.Go(func() {
		for report := range s.reports.All(context.Background()) {
			report()
		}
	})
	go func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			go s.attend(conn)
		}
	}()
}

// Close removes the socket, and the sign of an open microphone.
func (s *Server) Close() {
	_ = s.listener.Close()
	s.reports.Push(s.signs.clear)
	s.reports.Close()
	s.working.Wait()
	close(s.closed)
}

func (s *Server) attend(conn net.Conn) {
	defer conn.Close()
	out := json.NewEncoder(conn)
	if pid, _ := socket.Caller(conn); proc.Marked(pid) {
		_ = out.Encode(Standing{Refusal: "a process that an agent started may not act for the user"})
		return
	}
	standing := make(chan Standing, 1)
	s.send(Query(standing))
	call := Call{reply: make(chan Report, 1)}
	if !relay(standing, out, s.closed) || json.NewDecoder(io.LimitReader(conn, longestOrder)).Decode(&call.Order) != nil {
		return
	}
	s.send(call)
	relay(call.reply, out, s.closed)
}

func relay[T any](from <-chan T, to *json.Encoder, closed <-chan struct{}) bool {
	select {
	case value := <-from:
		return to.Encode(value) == nil
	case <-closed:
		return false
	}
}

// Report types a Typed report's words, shows the user the report, and gives it to the caller if that has had none.
// open says whether the microphone is recording now, which may be for a later call. It never blocks.
func (s *Server) Report(call Call, report Report, open bool) {
	s.reports.Push(func() {
		if report.State == Typed {
			if err := call.TypeInto.Type(context.Background(), report.Text); err != nil {
				report.State, report.Problem = Failed, fmt.Errorf("the words are in the screen's draft, as the pane did not take them: %w", err).Error()
				go s.send(Untyped(plain.Line(report.Text)))
			}
		}
		s.signs.show(call.Caller, report, open)
		if report.State != Writing {
			select {
			case call.reply <- report:
			default:
			}
		}
	})
}
