package toolfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const maxTools = 64

// A Server is one entry of a file.
type Server struct {
	File    File
	Name    string
	Enabled bool
	// Endpoint is as written, with each ${NAME} in place.
	Endpoint       Endpoint
	ConnectTimeout time.Duration
	Tools          map[string]Policy
	Problem        error
}

// A Policy is what the user has decided about one tool.
type Policy struct {
	Enabled  bool   `json:"enabled"`
	ReadOnly *bool  `json:"readOnly"`
	Approval string `json:"approval"`
	// OurReadOnly is the mark for the later dialect, which refuses the two above but passes over keys that it does not know.
	OurReadOnly bool `json:"x-readOnly"`

	Description     string `json:"description"`
	TimeoutMs       int    `json:"timeoutMs"`
	MaxResultBytes  int    `json:"maxResultBytes"`
	MaxCallsPerTurn int    `json:"maxCallsPerTurn"`
}

// Asks reports whether each call needs the user's yes. Where the marks disagree, it does.
func (p Policy) Asks() bool {
	marked := p.OurReadOnly
	if p.ReadOnly != nil {
		marked = *p.ReadOnly
	}
	return !marked || p.Approval == "required"
}

// Policy is that of a tool, with the default for each limit that it leaves out.
func (s Server) Policy(tool string) Policy {
	policy := s.Tools[tool]
	policy.TimeoutMs = cmp.Or(policy.TimeoutMs, map[Kind]int{MCP: 10_000, OpenAPI: 8000}[s.File.Kind])
	policy.MaxResultBytes = cmp.Or(policy.MaxResultBytes, 32<<10)
	policy.MaxCallsPerTurn = cmp.Or(policy.MaxCallsPerTurn, 2)
	return policy
}

// EnabledTools names the tools that are on, in order.
func (s Server) EnabledTools() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Tools)), func(name string) bool { return !s.Tools[name].Enabled })
}

// entry is a server as it is written.
type entry struct {
	Enabled          bool `json:"enabled"`
	ConnectTimeoutMs int  `json:"connectTimeoutMs,omitempty"`
	Endpoint
	Transport  *typedEndpoint    `json:"transport,omitempty"`
	Tools      map[string]Policy `json:"tools,omitzero"`
	Operations map[string]Policy `json:"operations,omitzero"`
}

type typedEndpoint struct {
	Type string `json:"type"`
	Endpoint
}

func (f File) server(name string, raw json.RawMessage) Server {
	var written entry
	err := json.Unmarshal(raw, &written)
	s := Server{
		File: f, Name: name, Enabled: written.Enabled, Endpoint: written.Endpoint, Tools: written.Tools,
		ConnectTimeout: time.Duration(cmp.Or(written.ConnectTimeoutMs, 8000)) * time.Millisecond,
	}
	if f.Kind == OpenAPI {
		s.Tools = written.Operations
	} else if written.Transport != nil {
		s.Endpoint = written.Transport.Endpoint
	}
	if err != nil {
		s.Problem = explain(err, string(raw))
	} else {
		s.Problem = cmp.Or(CheckName(name), written.checkForm(f.Kind), within("connectTimeoutMs", written.ConnectTimeoutMs, 100, 30_000), s.checkTools())
	}
	return s
}

// CheckName says why a server cannot be called so.
func CheckName(name string) error {
	if name == "" || len(name) > 40 || name[0] < 'a' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return fmt.Errorf("the name %q must be a small letter and then at most 39 small letters, digits, - or _", name)
	}
	return nil
}

func (e entry) checkForm(kind Kind) error {
	if kind == OpenAPI {
		if e.Document == "" {
			return errors.New(`it needs a "document"`)
		}
		return nil
	}
	way := e.Endpoint
	if e.Transport != nil {
		if way.URL != "" || way.Command != "" || len(way.Headers)+len(way.Args)+len(way.Env)+len(way.Dir) > 0 {
			return errors.New(`its address or command must be either inside "transport" or outside, not both`)
		}
		way = e.Transport.Endpoint
		if kind := e.Transport.Type; (kind != "stdio" || way.Command == "") && (kind != "streamable-http" || way.URL == "") {
			return errors.New(`its transport must be "stdio" with a "command", or "streamable-http" with a "url"`)
		}
	}
	if (way.URL == "") == (way.Command == "") {
		return errors.New(`it needs either a "url" or a "command"`)
	}
	return nil
}

func (s Server) checkTools() error {
	if len(s.EnabledTools()) > maxTools {
		return fmt.Errorf("at most %d of its tools may be on", maxTools)
	}
	for _, name := range s.EnabledTools() {
		policy := s.Tools[name]
		err := cmp.Or(
			within("timeoutMs", policy.TimeoutMs, 100, 30_000),
			within("maxResultBytes", policy.MaxResultBytes, 1024, 65_536),
			within("maxCallsPerTurn", policy.MaxCallsPerTurn, 1, 4),
		)
		if !slices.Contains([]string{"", "none", "required"}, policy.Approval) {
			err = errors.New(`"approval" must be "required" or "none"`)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// within lets 0 stand for the default.
func within(key string, value, least, most int) error {
	if value != 0 && (value < least || value > most) {
		return fmt.Errorf("%q must be from %d to %d", key, least, most)
	}
	return nil
}
