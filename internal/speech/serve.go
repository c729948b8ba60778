package speech

import (
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"sync"

	"qwenaudio/internal/proc"
)

// ServeWorker is the worker process. It never returns: it exits when its parent closes the pipe, or dies.
func ServeWorker() {
	requests := gob.NewDecoder(proc.Passed(requestsPipe))
	var first setup
	if err := requests.Decode(&first); err != nil {
		fmt.Fprintln(os.Stderr, "qwenaudio starts", WorkerCommand, "by itself; it is not a command to run")
		os.Exit(2)
	}
	s := &server{engine: loadEngine(first), replies: gob.NewEncoder(proc.Passed(repliesPipe))}
	for {
		var r request
		if requests.Decode(&r) != nil {
			os.Exit(0)
		}
		s.accept(r)
	}
}

type server struct {
	engine  *engine
	replies *gob.Encoder // has a lock of its own
	running sync.Map     // request ID to context.CancelFunc
}

func (s *server) accept(r request) {
	if r.Action == actionCancel {
		if cancel, found := s.running.Load(r.ID); found {
			cancel.(context.CancelFunc)()
		}
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.running.Store(r.ID, cancel)
	go func() {
		defer cancel()
		defer s.running.Delete(r.ID)
		answer, err := s.engine.handle(ctx, r)
		if err != nil {
			answer = reply{Error: err.Error()}
		}
		answer.ID = r.ID
		_ = s.replies.Encode(answer) // if the parent has gone, the next read ends us
	}()
}
