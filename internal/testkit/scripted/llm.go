// Package scripted is an OpenAI-compatible server that answers from a script.
// No model small enough for tests calls tools, or fails on cue.
package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	openai "github.com/sashabaranov/go-openai"
)

// A Request is one that the server took.
type Request struct {
	openai.ChatCompletionRequest
	Authorization string
}

// A Reply answers one request.
type Reply func(w http.ResponseWriter, r *http.Request)

// An LLM gives its replies in order, and repeats the last.
type LLM struct {
	URL string // ends in /v1

	mu       sync.Mutex
	requests []Request
}

// NewLLM serves until the test ends.
func NewLLM(tb testing.TB, replies ...Reply) *LLM {
	llm := &LLM{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := Request{Authorization: r.Header.Get("Authorization")}
		if err := json.NewDecoder(r.Body).Decode(&request.ChatCompletionRequest); err != nil || r.URL.Path != "/v1/chat/completions" {
			http.NotFound(w, r)
			return
		}
		llm.mu.Lock()
		reply := replies[min(len(llm.requests), len(replies)-1)]
		llm.requests = append(llm.requests, request)
		llm.mu.Unlock()
		reply(w, r)
	}))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	llm.URL = server.URL + "/v1"
	return llm
}

// Env is the settings that select this server.
func (l *LLM) Env() []string {
	return []string{"QWEN_AUDIO_LOCAL_LLM_BASE_URL=" + l.URL, "QWEN_AUDIO_LOCAL_LLM_MODEL=scripted"}
}

// Requests is what the server has been asked so far.
func (l *LLM) Requests() []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// Transcript is the request's messages after the system prompt, as "role: text".
func (r Request) Transcript() (lines []string) {
	for _, message := range r.Messages[1:] {
		parts := []string{message.Role, ": ", message.Content}
		for _, call := range message.ToolCalls {
			parts = append(parts, call.Function.Name, call.Function.Arguments)
		}
		lines = append(lines, strings.Join(parts, ""))
	}
	return lines
}

// Say streams text, a word at a time.
func Say(text string) Reply { return Steps(Text(strings.SplitAfter(text, " ")...), Finish("stop")) }

// Call asks for a tool, with its arguments split over two chunks.
func Call(id, name, arguments string) Reply {
	half := len(arguments) / 2
	return Steps(
		Delta(fmt.Sprintf(`{"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]}`, id, name, arguments[:half])),
		Delta(fmt.Sprintf(`{"tool_calls":[{"index":0,"function":{"arguments":%q}}]}`, arguments[half:])),
		Finish("tool_calls"),
	)
}

// Refuse answers with an HTTP error.
func Refuse(status int, message string) Reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, message), status)
	}
}

// Steps joins parts of a reply.
func Steps(steps ...Reply) Reply {
	return func(w http.ResponseWriter, r *http.Request) {
		for _, step := range steps {
			step(w, r)
		}
	}
}

// Text streams each piece as a chunk, and leaves the reply open.
func Text(pieces ...string) Reply {
	var steps []Reply
	for _, piece := range pieces {
		quoted, _ := json.Marshal(piece)
		steps = append(steps, Delta(`{"content":`+string(quoted)+`}`))
	}
	return Steps(steps...)
}

// Delta streams one chunk, given as JSON.
func Delta(delta string) Reply { return send(`{"choices":[{"delta":` + delta + `}]}`) }

// Finish ends the reply properly.
func Finish(reason string) Reply {
	return Steps(
		send(`{"choices":[{"delta":{},"finish_reason":"`+reason+`"}]}`),
		send(`{"choices":[],"usage":{"prompt_tokens":20,"completion_tokens":5}}`),
		send("[DONE]"),
	)
}

// Hang holds the reply open until the client goes.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Drop cuts the connection.
func Drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func send(data string) Reply {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}
}
