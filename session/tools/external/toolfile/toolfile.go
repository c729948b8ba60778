// Package toolfile reads and edits the files that list the user's MCP servers
// and OpenAPI services, in both dialects of the Node edition.
package toolfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/textfile"
)

const maxServers = 8

// A Kind is the protocol of a file's servers.
type Kind string

// The kinds, as they begin a tool's name.
const (
	MCP     Kind = "mcp"
	OpenAPI Kind = "openapi"
)

// keys are the names of the object of servers, and of each server's object of tools.
func (k Kind) keys() (servers, tools string) {
	if k == OpenAPI {
		return "apis", "operations"
	}
	return "servers", "tools"
}

// A File is one config file, which need not exist.
type File struct {
	Kind Kind
	Path string
}

// Files are the two that the settings name.
func Files(settings config.Values) []File {
	return []File{{MCP, settings.Get(config.MCPConfig)}, {OpenAPI, settings.Get(config.OpenAPIConfig)}}
}

// Read returns the file's servers by name. A mistake inside one is that server's Problem, and spares the others.
func (f File) Read() ([]Server, error) {
	text, err := textfile.Read(f.Path)
	if err != nil {
		return nil, err
	}
	return f.parse(text)
}

func (f File) parse(text string) (servers []Server, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var top map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &top); err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, explain(err, text))
	}
	key, _ := f.Kind.keys()
	var entries map[string]json.RawMessage
	var version float64
	_ = json.Unmarshal(top["version"], &version)
	switch {
	case top["mcpServers"] != nil && top[key] == nil:
		return nil, fmt.Errorf("%s is in another program's format: add its servers with `qwenaudio tools add`", f.Path)
	case version != 1:
		return nil, fmt.Errorf(`%s must have "version": 1, the only number that this release reads`, f.Path)
	case top[key] != nil && json.Unmarshal(top[key], &entries) != nil:
		return nil, fmt.Errorf("%s: %q must be an object", f.Path, key)
	case len(entries) > maxServers:
		return nil, fmt.Errorf("%s may hold at most %d %s", f.Path, maxServers, key)
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		server := f.server(name, entries[name])
		for other := range entries {
			if other != name && strings.ReplaceAll(other, "-", "_") == strings.ReplaceAll(name, "-", "_") {
				server.Problem = fmt.Errorf("to a model, its name is the same as %q: rename one", other)
			}
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// explain words a JSON error for someone who edits the file.
func explain(err error, text string) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	}
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return errors.New("it must be a JSON object")
	}
	wanted := map[reflect.Kind]string{
		reflect.Int: "a whole number, with no point or quotes", reflect.Bool: "true or false, with no quotes", reflect.String: "text in quotes", reflect.Slice: "a list",
	}
	return fmt.Errorf("%q must hold %s", wrong.Field[strings.LastIndex(wrong.Field, ".")+1:], cmp.Or(wanted[wrong.Type.Kind()], "an object"))
}
