package transfer

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/session/tools/external/toolfile"
)

// A Server is an MCP server or an API, in neither of the config files' dialects.
type Server struct {
	Enabled          bool `json:"enabled"`
	ConnectTimeoutMs int  `json:"connectTimeoutMs,omitempty"`
	toolfile.Endpoint
	Tools map[string]Tool `json:"tools,omitempty"`
}

// A Tool is what the user has decided about one tool or operation.
type Tool struct {
	Enabled         bool   `json:"enabled"`
	ReadOnly        bool   `json:"readOnly"` // it runs without asking
	Description     string `json:"description,omitempty"`
	TimeoutMs       int    `json:"timeoutMs,omitempty"`
	MaxResultBytes  int    `json:"maxResultBytes,omitempty"`
	MaxCallsPerTurn int    `json:"maxCallsPerTurn,omitempty"`
}

func toolFile(values config.Values, section string) toolfile.File {
	files := toolfile.Files(values)
	return files[slices.IndexFunc(files, func(file toolfile.File) bool { return string(file.Kind) == section })]
}

func (h home) readServers(section string) (map[string]toolfile.Server, error) {
	servers, err := toolFile(h.Values, section).Read()
	byName := map[string]toolfile.Server{}
	for _, server := range servers {
		byName[server.Name] = server
	}
	return byName, err
}

// portable is a server without its secrets, which are then in the vault.
func (h home) portable(server toolfile.Server) (Server, *vault) {
	v, e := newVault(h.secrets, string(server.File.Kind)+"_"+server.Name), server.Endpoint
	v.taken = references(e)
	public := Server{Enabled: server.Enabled, ConnectTimeoutMs: int(server.ConnectTimeout.Milliseconds()), Tools: map[string]Tool{}, Endpoint: toolfile.Endpoint{
		Headers: v.values(e.Headers), Env: v.values(e.Env), URL: v.scrub("URL", e.URL), BaseURL: v.scrub("URL", e.BaseURL),
		Command: v.scrub("COMMAND", e.Command), Args: v.arguments(e.Args), Dir: v.scrub("CWD", e.Dir), Document: v.scrub("DOCUMENT", e.Document),
	}}
	for name, policy := range server.Tools {
		description, _ := h.secrets.sift(policy.Description)
		public.Tools[name] = Tool{policy.Enabled, !policy.Asks(), description, policy.TimeoutMs, policy.MaxResultBytes, policy.MaxCallsPerTurn}
	}
	return public, v
}

func (e *exporter) servers(section string) map[string]Server {
	if !e.pick.opens(section) {
		return nil
	}
	servers, err := e.readServers(section)
	e.errs = append(e.errs, err)
	taken := map[string]Server{}
	for _, name := range picked(e.pick, section, servers) {
		if problem := servers[name].Problem; problem != nil {
			e.notef("%s/%s is left out: %v", section, name, problem)
			continue
		}
		public, v := e.portable(servers[name])
		if taken[name] = public; len(v.held) > 0 {
			e.notef("%s/%s: what may be secret is replaced with %s", section, name, strings.Join(slices.Sorted(maps.Keys(v.held)), ", "))
		}
	}
	return taken
}

func (p *planner) serverIn(section string) func(string, Server) (Change, error) {
	return func(name string, incoming Server) (Change, error) {
		if err := toolfile.CheckName(name); err != nil {
			return Change{}, err
		}
		servers, err := p.readServers(section)
		if err != nil {
			return Change{}, err
		}
		local, present := servers[name]
		old, v := p.portable(local)
		if incoming.ConnectTimeoutMs == 0 {
			incoming.ConnectTimeoutMs = old.ConnectTimeoutMs
		}
		incoming.Headers, incoming.Env = v.merged(incoming.Headers, old.Headers), v.merged(incoming.Env, old.Env)
		change := newChange(section, name, present, sameJSON(incoming, old))
		if !change.Writes() {
			return change, nil
		}
		if !v.fits(incoming.Endpoint) {
			return change.kept(), nil
		}
		server := incoming.entry(toolFile(p.Values, section), name, v)
		change.compareServers(old, incoming)
		change.write = func(_ context.Context, to Target) error { return toolFile(to.Values, section).Put(server) }
		if complete := p.checkVariables(&change, incoming.Endpoint, old.Endpoint, v); complete && server.Enabled {
			_, _, err = server.Resolve(p.Environment)
		}
		return change, err
	}
}

// checkVariables notes the secrets that a changed endpoint would be given, and the variables that are not set here.
func (h home) checkVariables(c *Change, incoming, old toolfile.Endpoint, v *vault) (complete bool) {
	moved, complete := !sameJSON(incoming, old), true
	for _, reference := range references(incoming) {
		switch name := reference[2 : len(reference)-1]; {
		case v.held[reference] != "" && moved:
			c.Receives = append(c.Receives, reference)
		case v.held[reference] != "":
		case h.Environment[name] == "":
			c.detailf("it needs a variable: run `qwenaudio config set %s`", name)
			complete = false
		case moved && !slices.Contains([]string{"HOME", "PATH", "USER", "TMPDIR"}, name):
			c.Receives = append(c.Receives, reference)
		}
	}
	return complete
}

func (c *Change) compareServers(from, to Server) {
	if now := describe(to.Endpoint); !sameJSON(from.Endpoint, to.Endpoint) || to.Enabled && !from.Enabled {
		kind, before := EndpointAlert, describe(from.Endpoint)
		if to.Command != "" {
			kind = CommandAlert
		}
		if before == now {
			c.alertf(kind, "turns on %s", now)
		} else {
			c.alertf(kind, "%s", transition(before, now))
		}
	}
	if !to.Enabled {
		c.detailf("it is off")
	}
	if from.ConnectTimeoutMs != 0 && from.ConnectTimeoutMs != to.ConnectTimeoutMs {
		c.detailf("it may take %d ms to connect", to.ConnectTimeoutMs)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(from.Tools)), maps.Keys(to.Tools))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch was, is := from.Tools[name], to.Tools[name]; {
		case was.ReadOnly != is.ReadOnly || is.ReadOnly && is.Enabled && (!was.Enabled || !from.Enabled || !sameJSON(from.Endpoint, to.Endpoint)):
			c.alertf(PermissionAlert, "%s: %s", name, is.state())
		case was != is:
			c.detailf("%s: %s", name, is.state())
		}
		if description := to.Tools[name].Description; description != "" && description != from.Tools[name].Description {
			c.detailf("%s is described to the model as %q", name, description)
		}
	}
}

func (t Tool) state() string {
	switch {
	case t.Enabled && t.ReadOnly:
		return "on and read-only, so it runs without asking"
	case t.Enabled:
		return "on, and asks first"
	case t.ReadOnly:
		return "off, and marked read-only"
	}
	return "off"
}

// entry is the server as it is to be written, with this machine's secrets back in their places.
func (s Server) entry(file toolfile.File, name string, v *vault) toolfile.Server {
	server := toolfile.Server{
		File: file, Name: name, Enabled: s.Enabled, Endpoint: v.restore(s.Endpoint),
		ConnectTimeout: time.Duration(s.ConnectTimeoutMs) * time.Millisecond, Tools: map[string]toolfile.Policy{},
	}
	for name, t := range s.Tools {
		server.Tools[name] = toolfile.Policy{
			Enabled: t.Enabled, ReadOnly: &t.ReadOnly, Description: t.Description, TimeoutMs: t.TimeoutMs, MaxResultBytes: t.MaxResultBytes, MaxCallsPerTurn: t.MaxCallsPerTurn,
		}
	}
	return server
}

// sameJSON takes an empty map or list for a missing one.
func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
