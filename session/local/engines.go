package local

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"qwenaudio/internal/llm"
	"qwenaudio/internal/ollama"
	"qwenaudio/internal/speech"
	"qwenaudio/session/intent"
)

// Engines keeps models loaded between turns and clients. Voices with the same models share them.
type Engines struct {
	precedence precedence
	speech     pool[speech.Spec, *speechEngine]
	servers    pool[serverKey, *llmServer]
	paces      sync.Map // of *pace, by base URL and model
	questions  questions
}

// NewEngines starts nothing yet. The engines' output goes to log.
func NewEngines(log io.Writer) *Engines {
	engines := &Engines{}
	engines.speech.start = func(ctx context.Context, spec speech.Spec) (*speechEngine, error) {
		worker, err := speech.Start(ctx, spec, log)
		return &speechEngine{Worker: worker}, err
	}
	engines.servers.start = func(ctx context.Context, key serverKey) (*llmServer, error) {
		key.options.Log = log
		return startServer(ctx, key)
	}
	return engines
}

// Loaded reports whether leaving now would cost the next turn a wait.
func (e *Engines) Loaded() bool { return e.speech.loaded() || e.servers.loaded() }

// Close stops every engine.
func (e *Engines) Close() {
	var both sync.WaitGroup
	both.Go(e.speech.close)
	both.Go(e.servers.close)
	both.Wait()
}

type speechEngine struct {
	*speech.Worker
	// letterCost is how many nanoseconds synthesis takes for one unit of spoken.Length; 0 until measured.
	letterCost atomic.Int64

	learning sync.Once
	lesson   *launch[*intent.Model]
}

// learn starts readying the first stage for the embedding model, unless it has. The worker's end stops it.
func (e *speechEngine) learn(multilingual bool) *launch[*intent.Model] {
	e.learning.Do(func() {
		e.lesson = &launch[*intent.Model]{settled: make(chan struct{})}
		go func() {
			defer close(e.lesson.settled)
			e.lesson.engine, e.lesson.err = intent.Learn(context.Background(), e.Embed, multilingual, e.EmbedderDir())
		}()
	})
	return e.lesson
}

type serverKey struct {
	options ollama.Options
	model   string
}

type llmServer struct {
	*ollama.Server
	endpoint llm.Endpoint
	info     ollama.ModelInfo
}

func startServer(ctx context.Context, key serverKey) (*llmServer, error) {
	server, err := ollama.Start(ctx, key.options)
	if err != nil {
		return nil, err
	}
	info, err := server.Load(ctx, key.model)
	if err != nil {
		server.Close()
		return nil, err
	}
	return &llmServer{server, llm.Endpoint{BaseURL: server.BaseURL(), Model: key.model}, info}, nil
}
