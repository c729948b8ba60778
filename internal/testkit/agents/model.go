package agents

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Key is the one API key that a Model takes.
const Key = "sk-loopback-model-key"

// A Model stands in for a real agent's language model, in OpenAI's Chat and Responses APIs.
type Model struct {
	URL string // ends in /v1
}

// NewModel serves until the test ends.
func NewModel(tb testing.TB) *Model {
	server := httptest.NewServer(http.HandlerFunc(serveModel))
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return &Model{URL: server.URL + "/v1"}
}

type modelRequest struct {
	Model           string
	Messages, Input []struct {
		Role, Type string
		Content    json.RawMessage
	}
	Tools []struct {
		Name     string
		Function struct{ Name string }
	}
}

var workingDirectory = regexp.MustCompile(`(?i)(?:working directory|working in the directory): ([^\s\]]+)`)

// read returns what the agent has been asked, where it works, and how many tools it has used since.
func (r modelRequest) read() (s scene, dir string, used int) {
	s.model = r.Model
	for _, message := range append(r.Messages, r.Input...) {
		var text string
		var parts []struct{ Text string }
		if json.Unmarshal(message.Content, &text) != nil && json.Unmarshal(message.Content, &parts) == nil {
			for _, part := range parts {
				text += part.Text + "\n"
			}
		}
		if match := workingDirectory.FindStringSubmatch(text); match != nil {
			dir = match[1]
		}
		if message.Role == "user" && cuesIn(text) != nil {
			s.prompts, used = append(s.prompts, text), 0
		} else if message.Role == "tool" || message.Type == "function_call_output" {
			used++
		}
	}
	return s, dir, used
}

// tool turns a cue into a call of whichever tool the agent has for it.
func (r modelRequest) tool(c cue, dir string) (name string, arguments object) {
	has := func(wanted string) bool {
		name = wanted
		for _, tool := range r.Tools {
			if cmp.Or(tool.Name, tool.Function.Name) == wanted {
				return true
			}
		}
		return false
	}
	command := c.rest
	if c.verb == "write" {
		path, text, _ := strings.Cut(c.rest, " ")
		path = filepath.Join(dir, path)
		command = fmt.Sprintf("echo '%s' > %s", text, path)
		switch {
		case has("write_file"):
			return name, object{"file_path": path, "content": text + "\n"}
		case has("bash") && has("write"):
			return name, object{"filePath": path, "content": text + "\n"}
		case has("write"):
			return name, object{"path": path, "content": text + "\n"}
		}
	}
	if has("exec_command") {
		return name, object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "The test needs it."}
	}
	_ = slices.ContainsFunc([]string{"bash", "run_shell_command", "exec"}, has)
	return name, object{"command": command}
}

func serveModel(w http.ResponseWriter, r *http.Request) {
	var request modelRequest
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Key:
		http.Error(w, `{"error":{"message":"Incorrect API key provided.","code":"invalid_api_key"}}`, http.StatusUnauthorized)
		return
	case json.NewDecoder(r.Body).Decode(&request) != nil:
		http.NotFound(w, r)
		return
	}
	reply := &stream{w: w, responses: strings.HasSuffix(r.URL.Path, "/responses")}
	s, dir, used := request.read()
	if len(s.prompts) > 0 && len(request.Tools) > 0 { // else it wants a title, or the like
		for _, c := range cuesIn(s.prompts[len(s.prompts)-1]) {
			switch isTool := c.verb == "write" || c.verb == "run"; {
			case isTool && used == 0:
				reply.call(request.tool(c, dir))
				return
			case isTool:
				used--
			case used == 0:
				s.perform(r.Context(), c, reply.say)
			}
		}
	}
	if reply.said == "" {
		reply.say("Done.")
	}
	reply.end("stop")
}

// A stream is one reply, as server-sent events.
type stream struct {
	w         http.ResponseWriter
	responses bool
	said      string
}

func (s *stream) say(text string) {
	if s.responses && s.said == "" {
		s.send(object{"type": "response.output_item.added", "item": s.message()})
	}
	s.said += text
	if s.responses {
		s.send(object{"type": "response.output_text.delta", "delta": text})
	} else {
		s.chunk(object{"role": "assistant", "content": text}, nil)
	}
}

func (s *stream) message() object {
	return object{"type": "message", "id": "msg", "role": "assistant", "content": []object{{"type": "output_text", "text": s.said}}}
}

func (s *stream) call(name string, arguments object) {
	encoded, _ := json.Marshal(arguments)
	if id := "call" + rand.Text(); s.responses {
		s.send(object{"type": "response.output_item.done", "item": object{"type": "function_call", "call_id": id, "name": name, "arguments": string(encoded)}})
	} else {
		s.chunk(object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": object{"name": name, "arguments": string(encoded)}}}}, nil)
	}
	s.end("tool_calls")
}

func (s *stream) end(reason string) {
	if !s.responses {
		s.chunk(object{}, reason)
		fmt.Fprint(s.w, "data: [DONE]\n\n")
		return
	}
	if s.said != "" {
		s.send(object{"type": "response.output_item.done", "item": s.message()})
	}
	s.send(object{"type": "response.completed", "response": object{"id": "response"}})
}

func (s *stream) chunk(delta object, finish any) {
	s.send(object{"id": "chat", "object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
}

func (s *stream) send(event object) {
	encoded, _ := json.Marshal(event)
	s.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(s.w, "data: %s\n\n", encoded)
	_ = http.NewResponseController(s.w).Flush()
}
