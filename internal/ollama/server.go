// Package ollama runs a private Ollama server and fills its store.
package ollama

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"qwenaudio/internal/proc"
	"qwenaudio/internal/safefile"
)

// DefaultContextTokens replaces Ollama's 4,096, past which it silently drops the system prompt.
const DefaultContextTokens = 8192

const (
	startTimeout = 2 * time.Minute // waking a GPU can take half a minute per library
	pollInterval = 5 * time.Millisecond
	stopGrace    = 2 * time.Second
	exitNotice   = 200 * time.Millisecond // a dying server's connections break just before its exit is seen
)

// Options say which Ollama to run, and where.
type Options struct {
	Binary        string
	Store         string    // holds its models and its home directory
	ContextTokens int       // 0 means DefaultContextTokens
	NoGPU         bool      // the machine has none
	Log           io.Writer // gets its output, which holds no prompts; may be nil
}

// A Server is a running Ollama on a loopback port of its own. Several may share a store.
type Server struct {
	address       string
	store         Store
	contextTokens int
	child         *proc.Child
	output        *output
}

// Start returns once the server answers. ctx bounds only the start.
func Start(ctx context.Context, o Options) (*Server, error) {
	if strings.ContainsAny(o.Store, `[\`) { // it reads the path as a pattern
		return nil, fmt.Errorf(`the path %q has a [ or a \, which Ollama cannot work with: set QWEN_AUDIO_MODEL_DIR to another`, o.Store)
	}
	s := &Server{store: Store(o.Store), contextTokens: cmp.Or(o.ContextTokens, DefaultContextTokens)}
	s.output = &output{log: cmp.Or(o.Log, io.Discard)}
	if err := os.MkdirAll(s.store.home(), safefile.DirMode); err != nil {
		return nil, err
	}
	var err error
	if s.address, err = freeAddress(); err != nil {
		return nil, err
	}
	cmd := exec.Command(o.Binary, "serve")
	cmd.Env = s.environment()
	if o.NoGPU { // on a CPU, flash attention is twice as slow to read a question that follows 1,000 tokens
		cmd.Env = append(cmd.Env, "OLLAMA_FLASH_ATTENTION=0")
	}
	cmd.Stderr = s.output
	if s.child, err = proc.Start(cmd); err != nil {
		return nil, fmt.Errorf("start Ollama: %w", err)
	}
	if err := s.awaitReady(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a port for Ollama: %w", err)
	}
	defer listener.Close()
	return listener.Addr().String(), nil
}

func (s *Server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer from Ollama within %s", startTimeout))
	defer cancel()
	for !s.answers(ctx) {
		select {
		case <-s.Done():
			return s.Err()
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// BaseURL is the OpenAI-compatible endpoint.
func (s *Server) BaseURL() string { return "http://" + s.address + "/v1" }

// PID is the server's process id, and that of the group that holds its runners.
func (s *Server) PID() int { return s.child.PID() }

// Pause takes the server off the processor until resume is called.
func (s *Server) Pause() (resume func()) { return s.child.Pause() }

// Done closes once the server has exited.
func (s *Server) Done() <-chan struct{} { return s.child.Done() }

// Err says why the server has exited, or is nil while it runs.
func (s *Server) Err() error {
	select {
	case <-s.Done():
	default:
		return nil
	}
	how := "exit status 0"
	if err := s.child.Wait(); err != nil {
		how = err.Error()
	}
	if complaint := s.output.complaint(); complaint != "" {
		return fmt.Errorf("the Ollama server stopped (%s): %s", how, complaint)
	}
	return fmt.Errorf("the Ollama server stopped (%s)", how)
}

// Close stops the server and its runners.
func (s *Server) Close() { s.child.Stop(stopGrace) }
