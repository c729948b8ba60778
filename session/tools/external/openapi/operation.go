package openapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"
)

const (
	// MaxSchemaBytes is the most that a model is given for one tool. A larger schema loses its inner descriptions.
	MaxSchemaBytes = 16 << 10
	// bodyArgument is the argument that becomes the request's body.
	bodyArgument = "body"
)

// An Operation is one method on one path.
type Operation struct {
	ID, Method, Path string
	Description      string
	// Schema describes the arguments.
	Schema json.RawMessage
	// Headers are those that it requires, which only the user's config can give.
	Headers []string
	// Problem is why it cannot be called.
	Problem string

	parameters []parameter
	bodyType   string // empty if it takes no body
}

// Writes reports a method that may change something, whatever the config says.
func (o Operation) Writes() bool { return o.Method != http.MethodGet && o.Method != http.MethodHead }

type parameter struct {
	Name, In, Description, Style string
	Required                     bool
	Explode                      *bool
	Schema                       yaml.Node
}

type requestBody struct {
	Description string
	Required    bool
	Content     map[string]struct{ Schema yaml.Node }
}

// describe fills in an operation. shared are the parameters of its path.
func (d document) describe(o *Operation, node *yaml.Node, shared []*yaml.Node) error {
	var written struct {
		ID                   string `yaml:"operationId"`
		Summary, Description string
		Parameters           yaml.Node
		Body                 yaml.Node `yaml:"requestBody"`
	}
	if err := node.Decode(&written); err != nil {
		return err
	}
	o.ID, o.Description = written.ID, cmp.Or(strings.TrimSpace(written.Summary+"\n"+written.Description), o.Method+" "+o.Path)
	parameters, err := d.parameters(slices.Concat(shared, elements(&written.Parameters)))
	if err != nil {
		return err
	}
	if !written.Body.IsZero() && o.Writes() {
		body, err := d.body(o, &written.Body)
		if err != nil {
			return err
		}
		parameters = append(parameters, body...)
	}
	if err := o.takeArguments(&inliner{document: d}, parameters); err != nil || len(o.Schema) <= MaxSchemaBytes {
		return err
	}
	return o.takeArguments(&inliner{document: d, terse: true}, parameters)
}

// parameters lets a later one replace an earlier, as an operation's does its path's.
func (d document) parameters(nodes []*yaml.Node) (parameters []parameter, err error) {
	for _, node := range nodes {
		var next parameter
		if err := d.decode(node, &next); err != nil {
			return nil, err
		}
		parameters = append(slices.DeleteFunc(parameters, func(p parameter) bool { return p.Name == next.Name && p.In == next.In }), next)
	}
	return parameters, nil
}

// body is the request's body as one more parameter, or as none if it is optional and not JSON.
func (d document) body(o *Operation, node *yaml.Node) ([]parameter, error) {
	var body requestBody
	if err := d.decode(node, &body); err != nil {
		return nil, err
	}
	for _, mediaType := range append([]string{"application/json"}, slices.Sorted(maps.Keys(body.Content))...) {
		bare, _, _ := strings.Cut(mediaType, ";")
		if content, ok := body.Content[mediaType]; ok && (bare == "application/json" || strings.HasSuffix(bare, "+json")) {
			o.bodyType = mediaType
			return []parameter{{Name: bodyArgument, In: bodyArgument, Description: body.Description, Required: body.Required, Schema: content.Schema}}, nil
		}
	}
	if body.Required {
		return nil, errors.New("its body is not JSON")
	}
	return nil, nil
}

// takeArguments makes the schema. It leaves out optional parameters that we cannot send.
func (o *Operation) takeArguments(inliner *inliner, parameters []parameter) (err error) {
	o.Headers, o.parameters = nil, nil
	properties, required := schema{}, []string{}
	for _, p := range parameters {
		if p.In == "header" || p.In == "cookie" {
			if p.Required && !strings.EqualFold(p.Name, "Accept") && !strings.EqualFold(p.Name, "Content-Type") {
				o.Headers = append(o.Headers, map[string]string{"header": p.Name, "cookie": "Cookie"}[p.In])
			}
			continue
		}
		property, err := inliner.inline(&p.Schema, nil)
		p.Required = p.Required || p.In == "path"
		switch sendable := p.sendable(property); {
		case err != nil:
			return err
		case !sendable && p.Required:
			return fmt.Errorf("its parameter %q is in a style that is not supported", p.Name)
		case !sendable:
			continue
		case properties[p.Name] != nil:
			return fmt.Errorf("it has two parameters named %q", p.Name)
		case p.Required:
			required = append(required, p.Name)
		}
		if p.Description != "" {
			property["description"] = p.Description
		}
		p.Schema = yaml.Node{} // or it would keep the document in memory
		properties[p.Name], o.parameters = property, append(o.parameters, p)
	}
	o.Schema, err = json.Marshal(schema{"type": "object", "properties": properties, "required": required})
	return err
}

func (p parameter) sendable(s schema) bool {
	usualStyle := map[string]string{"path": "simple", "query": "form"}[p.In]
	return p.In == bodyArgument || usualStyle != "" && cmp.Or(p.Style, usualStyle) == usualStyle && s["type"] != "object"
}
