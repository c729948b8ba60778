package toolfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// Draft is the server that Add would write.
func (f File) Draft(name string, endpoint Endpoint) Server {
	return f.server(name, f.entry(endpoint))
}

func (f File) entry(endpoint Endpoint) json.RawMessage {
	written := entry{Enabled: true}
	switch {
	case f.Kind == OpenAPI:
		written.Endpoint, written.Operations = endpoint, map[string]Policy{}
	case endpoint.URL != "":
		written.Transport, written.Tools = &typedEndpoint{"streamable-http", endpoint}, map[string]Policy{}
	default:
		written.Transport, written.Tools = &typedEndpoint{"stdio", endpoint}, map[string]Policy{}
	}
	encoded, _ := plain.JSON(written) // plain strings always encode
	return encoded
}

// Add writes a new server, with none of its tools on.
func (f File) Add(name string, endpoint Endpoint) error {
	return f.edit(name, func(d *draft) {
		if slices.ContainsFunc(d.before, func(s Server) bool { return s.Name == name }) {
			d.err = fmt.Errorf("%s already has %q", f.Path, name)
		}
		d.set(d.server, f.entry(endpoint))
	})
}

// Remove deletes the server's entry.
func (s Server) Remove() error {
	return s.File.edit(s.Name, func(d *draft) { d.remove(d.server) })
}

// Switch turns the whole server on or off, and keeps what was decided about its tools.
func (s Server) Switch(on bool) error {
	return s.File.edit(s.Name, func(d *draft) { d.set(d.server+".enabled", on) })
}

// Enable turns tools on, and the server with them.
func (s Server) Enable(tools []string, readOnly bool) error {
	return s.File.edit(s.Name, func(d *draft) {
		d.set(d.server+".enabled", true)
		for _, tool := range tools {
			policy := d.policy(tool)
			d.set(policy+".enabled", true)
			d.mark(policy, readOnly)
		}
	})
}

// Disable turns tools off, and keeps the rest of their policies.
func (s Server) Disable(tools []string) error {
	return s.File.edit(s.Name, func(d *draft) {
		for _, tool := range tools {
			d.set(d.policy(tool)+".enabled", false)
		}
	})
}

// A draft is a file's text as it is being changed. It keeps the first error.
type draft struct {
	text          string
	server, tools string // paths, in sjson's syntax
	before        []Server
	err           error
}

// policy forces the tool's name to be a key, even if it is a number.
func (d *draft) policy(tool string) string { return d.tools + ".:" + gjson.Escape(tool) }

func (d *draft) set(path string, value any) {
	if d.err != nil {
		return
	}
	if raw, ok := value.(json.RawMessage); ok {
		d.text, d.err = sjson.SetRaw(d.text, path, string(raw))
	} else {
		d.text, d.err = sjson.Set(d.text, path, value)
	}
}

func (d *draft) remove(path string) {
	if d.err == nil {
		d.text, d.err = sjson.Delete(d.text, path)
	}
}

// edit changes one server in place. It leaves alone a file that it cannot read, or could not read afterwards.
func (f File) edit(name string, change func(*draft)) error {
	return textfile.Update(f.Path, func(saved string) (string, error) {
		text := cmp.Or(strings.TrimSpace(textfile.Unix(saved)), "{\n  \"version\": 1\n}")
		before, err := f.parse(text)
		if err != nil {
			return "", err
		}
		if key, ok := repeatedKey(gjson.Parse(text)); ok {
			return "", fmt.Errorf("%s has the key %q twice in one object: delete one", f.Path, key)
		}
		servers, tools := f.Kind.keys()
		d := &draft{text: text, server: servers + ".:" + gjson.Escape(name), before: before}
		d.tools = d.server + "." + tools
		change(d)
		after, err := f.parse(d.text)
		return strings.ReplaceAll(laidOutLike(text, d.text)+"\n", "\n", textfile.LineEnd(saved)), cmp.Or(d.err, err, newProblem(name, before, after))
	})
}

// newProblem is one that an edit would give a sound server.
func newProblem(name string, before, after []Server) error {
	broken := func(s Server) bool { return s.Name == name && s.Problem != nil }
	if at := slices.IndexFunc(after, broken); at >= 0 && !slices.ContainsFunc(before, broken) {
		return after[at].Problem
	}
	return nil
}

// repeatedKey finds what would make an edit change a value that is never read.
func repeatedKey(value gjson.Result) (key string, found bool) {
	seen := map[string]bool{}
	if value.IsObject() {
		value.ForEach(func(name, inner gjson.Result) bool {
			if key, found = name.Str, seen[name.Str]; !found {
				key, found = repeatedKey(inner)
			}
			seen[name.Str] = true
			return !found
		})
	}
	return key, found
}

// inLaterDialect reports a file that has policies, none of which speaks of approval.
func inLaterDialect(servers []Server) (later bool) {
	for _, server := range servers {
		for _, policy := range server.Tools {
			if policy.ReadOnly != nil || policy.Approval != "" {
				return false
			}
			later = true
		}
	}
	return later
}

// laidOutLike indents the new text if the old was evenly indented. A layout of the user's own is left as it is.
func laidOutLike(old, text string) string {
	_, second, _ := strings.Cut(old, "\n")
	step := second[:len(second)-len(strings.TrimLeft(second, " \t"))]
	indented := func(text string) string {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(text), "", step) // both were parsed
		return out.String()
	}
	if indented(old) == old {
		return indented(text)
	}
	return text
}
