package ollama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/transport"
)

// ModelInfo is what a caller must know before it asks a model anything.
type ModelInfo struct {
	Tools         bool // a request with tools fails without this
	Thinking      bool
	OnGPU         bool
	ContextTokens int // a longer prompt is cut silently
}

type modelRequest struct {
	Model    string `json:"model"`
	Insecure bool   `json:"insecure,omitempty"`
}

type description struct {
	Capabilities []string `json:"capabilities"`
	Template     string   `json:"template"`
	Modelfile    string   `json:"modelfile"`
}

// Load brings model into memory, where it stays until the server closes.
func (s *Server) Load(ctx context.Context, model string) (ModelInfo, error) {
	var shown description
	var running struct {
		Models []struct {
			Name          string `json:"name"`
			ContextLength int    `json:"context_length"`
			VideoMemory   int64  `json:"size_vram"`
		} `json:"models"`
	}
	err := s.call(ctx, "show", modelRequest{Model: model}, &shown)
	if err == nil {
		err = s.stream(ctx, "generate", modelRequest{Model: model}, nil)
	}
	if err == nil {
		err = s.call(ctx, "ps", nil, &running)
	}
	if err != nil {
		return ModelInfo{}, fmt.Errorf("load %s: %w", model, err)
	}
	info := ModelInfo{
		Tools:         slices.Contains(shown.Capabilities, "tools"),
		Thinking:      slices.Contains(shown.Capabilities, "thinking"),
		ContextTokens: s.contextTokens,
	}
	for _, loaded := range running.Models {
		if sameModel(loaded.Name, model) {
			info.ContextTokens = cmp.Or(loaded.ContextLength, s.contextTokens)
			info.OnGPU = loaded.VideoMemory > 0
		}
	}
	return info, nil
}

// Pull fetches a model from its registry, resuming what an earlier pull left.
// It reports the bytes that it finds already here, and those that it receives.
func (s *Server) Pull(ctx context.Context, name Name, found, received func(n int64)) error {
	layers := map[string]int64{}
	return s.stream(ctx, "pull", modelRequest{Model: name.String(), Insecure: name.scheme == "http"}, func(u update) {
		if before, seen := layers[u.Digest]; seen {
			received(u.Completed - before)
		} else {
			found(u.Completed)
		}
		layers[u.Digest] = u.Completed
	})
}

func (s *Server) answers(ctx context.Context) bool {
	response, err := s.send(ctx, http.MethodGet, "version", nil)
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return true
}

// An update is one line of a streamed reply.
type update struct {
	Error     string `json:"error"`
	Digest    string `json:"digest"`
	Completed int64  `json:"completed"`
}

func (s *Server) stream(ctx context.Context, route string, request any, each func(update)) error {
	return s.exchange(ctx, route, request, func(replies *json.Decoder) error {
		for {
			var u update
			switch err := replies.Decode(&u); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case u.Error != "":
				return refusal(u.Error)
			case each != nil:
				each(u)
			}
		}
	})
}

func (s *Server) call(ctx context.Context, route string, request, reply any) error {
	return s.exchange(ctx, route, request, func(replies *json.Decoder) error { return replies.Decode(reply) })
}

// exchange posts request, or with none gets the route.
func (s *Server) exchange(ctx context.Context, route string, request any, read func(*json.Decoder) error) error {
	method, body := http.MethodGet, io.Reader(nil)
	if request != nil {
		encoded, err := json.Marshal(request)
		if err != nil {
			return err
		}
		method, body = http.MethodPost, bytes.NewReader(encoded)
	}
	response, err := s.send(ctx, method, route, body)
	if err != nil {
		return s.blame(ctx, err)
	}
	defer response.Body.Close()
	return s.blame(ctx, read(json.NewDecoder(response.Body)))
}

func (s *Server) send(ctx context.Context, method, route string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+"/api/"+route, body)
	if err != nil {
		return nil, err
	}
	response, err := transport.Client().Do(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	var u update
	_ = json.NewDecoder(response.Body).Decode(&u)
	return nil, refusal(cmp.Or(u.Error, response.Status))
}

// A refusal is an error in Ollama's own words.
type refusal string

func (r refusal) Error() string { return "Ollama says: " + plain.Line(string(r)) }

// blame replaces a broken connection by the server's death, if that is what broke it.
func (s *Server) blame(ctx context.Context, err error) error {
	if _, refused := errors.AsType[refusal](err); err == nil || refused {
		return err
	}
	select {
	case <-s.Done():
		return s.Err()
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(exitNotice):
		return err
	}
}
