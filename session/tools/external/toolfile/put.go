package toolfile

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// Put adds a server, or makes the one of its name like it, in the file's own dialect. Keys that we do not know stay.
func (f File) Put(s Server) error {
	return f.edit(s.Name, func(d *draft) {
		if !gjson.Get(d.text, f.Kind.path(s.Name)).IsObject() {
			d.set(d.server, f.entry(s.Endpoint))
		}
		d.set(d.server+".enabled", s.Enabled)
		d.setOrRemove(d.server+".connectTimeoutMs", int(s.ConnectTimeout.Milliseconds()))
		d.putEndpoint(s.Endpoint, gjson.Get(d.text, f.Kind.path(s.Name)+".transport").IsObject())
		if at := slices.IndexFunc(d.before, func(old Server) bool { return old.Name == s.Name }); at >= 0 {
			for tool := range d.before[at].Tools {
				if _, stays := s.Tools[tool]; !stays {
					d.remove(d.policy(tool))
				}
			}
		}
		for _, tool := range slices.Sorted(maps.Keys(s.Tools)) {
			path, policy := d.policy(tool), s.Tools[tool]
			d.set(path+".enabled", policy.Enabled)
			d.mark(path, !policy.Asks())
			d.setOrRemove(path+".description", policy.Description)
			d.setOrRemove(path+".timeoutMs", policy.TimeoutMs)
			d.setOrRemove(path+".maxResultBytes", policy.MaxResultBytes)
			d.setOrRemove(path+".maxCallsPerTurn", policy.MaxCallsPerTurn)
		}
		after, err := f.parse(d.text)
		d.err = cmp.Or(d.err, err, newProblem(s.Name, nil, after))
	})
}

// path is that of a server's entry, in gjson's syntax.
func (k Kind) path(name string) string {
	servers, _ := k.keys()
	return servers + "." + gjson.Escape(name)
}

func (d *draft) putEndpoint(endpoint Endpoint, inTransport bool) {
	path := d.server
	if inTransport {
		path += ".transport"
		d.set(path+".type", map[bool]string{true: "stdio", false: "streamable-http"}[endpoint.URL == ""])
	}
	encoded, _ := json.Marshal(endpoint) // plain strings always encode
	for _, key := range []string{"url", "command", "args", "env", "cwd", "document", "baseUrl", "headers"} {
		if value := gjson.GetBytes(encoded, key); value.Exists() {
			d.set(path+"."+key, json.RawMessage(value.Raw))
		} else {
			d.remove(path + "." + key)
		}
	}
}

func (d *draft) setOrRemove(path string, value any) {
	if value == 0 || value == "" {
		d.remove(path)
	} else {
		d.set(path, value)
	}
}

// mark says whether a tool only reads, in the dialect that the file had.
func (d *draft) mark(policy string, readOnly bool) {
	d.remove(policy + ".x-readOnly")
	switch later := inLaterDialect(d.before); {
	case later && readOnly:
		d.set(policy+".x-readOnly", true)
	case later:
	case readOnly:
		d.set(policy+".readOnly", true)
		d.remove(policy + ".approval")
	default:
		d.set(policy+".readOnly", false)
		d.set(policy+".approval", "required")
	}
}
