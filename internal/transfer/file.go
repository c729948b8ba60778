// Package transfer carries settings, documents, lists, agent profiles and tool configs between machines in one file, without secrets.
package transfer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"qwenaudio/internal/textfile"
)

const (
	format   = "qwenaudio-settings"
	version  = 1
	maxBytes = 4 << 20
	// maxItems is far above what a section can use, and keeps a preview short enough to be read.
	maxItems = 200
)

var errTooLarge = errors.New("it is over the limit of 4 MiB")

// A File is what is exported.
type File struct {
	Format   string   `json:"format"`
	Version  int      `json:"version"`
	Sections Sections `json:"sections"`
}

// Sections map each item's id to its data.
type Sections struct {
	Settings  map[string]string   `json:"settings,omitempty"`
	Documents map[string]string   `json:"documents,omitempty"`
	Lists     map[string][]string `json:"lists,omitempty"`
	Agents    map[string]string   `json:"agents,omitempty"`
	MCP       map[string]Server   `json:"mcp,omitempty"`
	OpenAPI   map[string]Server   `json:"openapi,omitempty"`
}

// Encode refuses what Read would.
func (f File) Encode() ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(f); err != nil {
		return nil, err
	}
	if encoded.Len() > maxBytes {
		return nil, fmt.Errorf("the export cannot be made (%w): leave a section out with --skip", errTooLarge)
	}
	return encoded.Bytes(), nil
}

// Read takes a file whole or not at all. Its errors begin with name.
func Read(name string, from io.Reader) (File, error) {
	content, err := io.ReadAll(io.LimitReader(from, maxBytes+1))
	if err != nil {
		return File{}, err
	}
	if len(content) > maxBytes {
		return File{}, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	text, _, err := textfile.Decode(name, content)
	if err != nil {
		return File{}, err
	}
	file, err := parse(textfile.Unix(text))
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return file, nil
}

func parse(text string) (file File, err error) {
	var envelope struct {
		Format  string
		Version int
	}
	switch err := json.Unmarshal([]byte(text), &envelope); {
	case strings.TrimSpace(text) == "":
		return file, errors.New("it is empty")
	case err != nil:
		return file, explain(err, text)
	case envelope.Format != format:
		return file, fmt.Errorf("it is not from `qwenaudio config export`, whose \"format\" is %q", format)
	case envelope.Version > version:
		return file, fmt.Errorf("it is of version %d, which needs a newer qwenaudio", envelope.Version)
	case envelope.Version != version:
		return file, errors.New(`it must have "version": 1`)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return file, explain(err, text)
	}
	return file, checkValues(gjson.Parse(text), nil)
}

// explain words a JSON error for someone who edits the file.
func explain(err error, text string) error {
	line := func(offset int64) int { return 1 + strings.Count(text[:min(max(int(offset)-1, 0), len(text))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		examples := map[reflect.Kind]string{reflect.Int: "1", reflect.String: `"text"`, reflect.Bool: "true", reflect.Slice: `["text"]`}
		kind, _, _ := strings.Cut(wrong.Value, " ")
		return fmt.Errorf("line %d has a value of the wrong type (%s): it must look like %s", line(wrong.Offset), kind, cmp.Or(examples[wrong.Type.Kind()], "{…}"))
	}
	if name, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		return fmt.Errorf("%.80s is not a section or field of this format", name)
	}
	return err
}

// checkValues refuses what a decoder passes over: nulls, and a key that is there twice.
func checkValues(value gjson.Result, path []string) error {
	if value.Type == gjson.Null {
		return fmt.Errorf("%.200s is null: give it a value, or delete it", strings.Join(path, "/"))
	}
	if value.Type != gjson.JSON {
		return nil
	}
	seen := map[string]bool{}
	for key, inner := range value.ForEach {
		name := key.String()
		if seen[name] {
			return fmt.Errorf("%.200s is there twice: delete one", strings.Join(append(path, name), "/"))
		}
		if seen[name] = true; len(seen) > maxItems {
			return fmt.Errorf("%.200s has more than %d entries", strings.Join(path, "/"), maxItems)
		}
		if err := checkValues(inner, append(path, name)); err != nil {
			return err
		}
	}
	return nil
}
