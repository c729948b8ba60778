// Package openapi turns the operations of an OpenAPI 3.0 or 3.1 document into tools' schemas and HTTP requests.
//
// It uses libopenapi's parser and reference resolver, but not its full model, which takes two
// minutes to compile and refuses a whole document for one bad reference. kin-openapi adds 4 ms to every start.
package openapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/datamodel"
	"github.com/pb33f/libopenapi/index"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

const (
	maxDocumentBytes = 4 << 20
	maxDepth         = 24
)

// An API is what a document offers.
type API struct {
	// Server is the first address that it gives; it may be empty or relative.
	Server     string
	Operations []Operation
}

type document struct {
	root  *yaml.Node
	index *index.SpecIndex
}

type outline struct {
	Servers []struct {
		URL       string
		Variables map[string]struct{ Default string }
	}
	Paths yaml.Node
}

// Load reads a JSON or YAML document. It opens no other file or address.
func Load(path string) (API, error) {
	root, err := parse(path)
	if err != nil {
		return API{}, err
	}
	var top outline
	if err := root.Decode(&top); err != nil {
		return API{}, fmt.Errorf("%s: %w", path, err)
	}
	var api API
	if len(top.Servers) > 0 {
		api.Server = top.Servers[0].URL
		for name, variable := range top.Servers[0].Variables {
			api.Server = strings.ReplaceAll(api.Server, "{"+name+"}", variable.Default)
		}
	}
	d := document{root: root, index: index.NewSpecIndexWithConfig(nil, index.CreateClosedAPIIndexConfig())}
	taken := map[string]bool{}
	for route, item := range pairs(&top.Paths) {
		for _, operation := range d.operations(route, item) {
			if operation.ID == "" || taken[operation.ID] {
				operation.ID = nameOf(operation)
			}
			if !taken[operation.ID] {
				api.Operations, taken[operation.ID] = append(api.Operations, operation), true
			}
		}
	}
	return api, nil
}

func parse(path string) (*yaml.Node, error) {
	content, err := safefile.Read(path, maxDocumentBytes)
	if content == nil {
		return nil, cmp.Or(err, fmt.Errorf("its document %s is not there", path))
	}
	spec, err := datamodel.ExtractSpecInfoWithConfig([]byte(plain.Decode(content)), &datamodel.DocumentConfiguration{SkipJSONConversion: true})
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s is not an OpenAPI document: %w", path, err)
	case !strings.HasPrefix(spec.Version, "3.") || spec.SpecType != "openapi":
		return nil, fmt.Errorf("%s is %s %s: convert it to OpenAPI 3.0 or 3.1", path, spec.SpecType, spec.Version)
	}
	return spec.RootNode, nil
}

// operations are those of one path.
func (d document) operations(route string, node *yaml.Node) (operations []Operation) {
	var item map[string]yaml.Node
	if !strings.HasPrefix(route, "/") {
		return nil // an extension
	}
	if err := d.decode(node, &item); err != nil {
		return []Operation{{Method: "ANY", Path: route, Problem: err.Error()}}
	}
	for _, method := range slices.Sorted(maps.Keys(item)) {
		if slices.Contains([]string{"get", "head", "post", "put", "patch", "delete"}, method) {
			operation := Operation{Method: strings.ToUpper(method), Path: route}
			if err := d.describe(&operation, new(item[method]), elements(new(item["parameters"]))); err != nil {
				operation.Problem = err.Error()
			}
			operations = append(operations, operation)
		}
	}
	return operations
}

// nameOf names an operation that has no id of its own, as in get_pets_id.
func nameOf(operation Operation) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(operation.Method)+operation.Path, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}), "_")
}

// find returns what a reference names.
func (d document) find(reference string) (*yaml.Node, error) {
	if !strings.HasPrefix(reference, "#/") {
		return nil, fmt.Errorf("it refers to another file (%s): bundle the document into one", reference)
	}
	found := index.FindComponent(context.Background(), d.root, reference, "", d.index)
	if found == nil {
		return nil, fmt.Errorf("it refers to %s, which is not in the document", reference)
	}
	return found.Node, nil
}

// decode reads an object, or the one that it refers to.
func (d document) decode(node *yaml.Node, into any) error {
	for range maxDepth {
		var pointer struct {
			Reference string `yaml:"$ref"`
		}
		if err := node.Decode(&pointer); err != nil || pointer.Reference == "" {
			return cmp.Or(err, node.Decode(into))
		}
		var err error
		if node, err = d.find(pointer.Reference); err != nil {
			return err
		}
	}
	return errors.New("its references go round in a circle")
}

// elements are those of a list, which may be a YAML alias of one.
func elements(list *yaml.Node) []*yaml.Node { return cmp.Or(list.Alias, list).Content }

// pairs yields a mapping's entries in the document's order.
func pairs(mapping *yaml.Node) func(func(string, *yaml.Node) bool) {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i].Value, mapping.Content[i+1]) {
				return
			}
		}
	}
}
