package openapi

import (
	"errors"
	"maps"
	"slices"

	"github.com/pb33f/go-yaml"
)

// maxSchemas stops references that multiply. A schema with this many parts is far too large for a model anyway.
const maxSchemas = 1000

// A schema is a JSON schema, whose keywords are open-ended.
type schema map[string]any

// An inliner writes out one operation's schemas with no references, since few models follow them.
type inliner struct {
	document
	terse        bool // with no descriptions
	count, depth int
}

// inline keeps the keywords that help a model to write arguments. within are the references being written out:
// a schema that contains itself takes any value at that point.
func (in *inliner) inline(node *yaml.Node, within []string) (schema, error) {
	in.count++
	in.depth++
	defer func() { in.depth-- }()
	if in.count > maxSchemas || in.depth > 2*maxDepth {
		return nil, errors.New("its schema is too large")
	}
	var keywords map[string]yaml.Node
	if node.IsZero() || node.Kind == yaml.ScalarNode { // 3.1 allows true and false
		return schema{}, nil
	}
	if err := node.Decode(&keywords); err != nil {
		return nil, err
	}
	result := schema{}
	if reference := keywords["$ref"].Value; reference != "" && !slices.Contains(within, reference) {
		target, err := in.find(reference)
		if err == nil {
			result, err = in.inline(target, append(within, reference))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		value, err := in.keyword(keyword, new(keywords[keyword]), within)
		if err != nil {
			return nil, err
		}
		if value != nil && (keyword != "description" || !in.terse) {
			result[keyword] = value
		}
	}
	result.modernise()
	return result, nil
}

// keyword returns nil for one that is left out.
func (in *inliner) keyword(name string, node *yaml.Node, within []string) (_ any, err error) {
	switch name {
	case "properties":
		return in.properties(node, within)
	case "allOf", "anyOf", "oneOf", "prefixItems":
		parts := make([]schema, len(elements(node)))
		for i, part := range elements(node) {
			if parts[i], err = in.inline(part, within); err != nil {
				return nil, err
			}
		}
		return parts, nil
	case "items", "not", "additionalProperties":
		if node.Kind != yaml.ScalarNode {
			return in.inline(node, within)
		}
		return literal(node)
	case "required":
		var names []string
		if node.Decode(&names) != nil || len(names) == 0 { // many documents put `required: true` on a property
			return nil, nil
		}
		return names, nil
	case "type", "description", "enum", "const", "default", "format", "pattern", "nullable", "readOnly", "multipleOf",
		"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems":
		in.count += len(node.Value)/256 + len(elements(node))/16 // a long text or list weighs as much as several parts
		return literal(node)
	}
	return nil, nil
}

// literal reads plain data. A date stays as it was written, which YAML alone would make a time.
func literal(node *yaml.Node) (value any, err error) {
	switch {
	case node.ShortTag() == "!!timestamp":
		return node.Value, nil
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = literal(item); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	err = node.Decode(&value)
	return value, err
}

func (in *inliner) properties(node *yaml.Node, within []string) (properties map[string]schema, err error) {
	var written map[string]yaml.Node
	if err := node.Decode(&written); err != nil {
		return nil, err
	}
	properties = map[string]schema{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if properties[name], err = in.inline(new(written[name]), within); err != nil {
			return nil, err
		}
	}
	return properties, nil
}

// modernise rewrites OpenAPI's own keywords as plain JSON Schema, which is what models are given.
func (s schema) modernise() {
	if s["type"] == "array" && s["items"] == nil {
		s["items"] = schema{} // OpenAI refuses an array with none
	}
	if kind, ok := s["type"].(string); ok && s["nullable"] == true {
		s["type"] = []string{kind, "null"}
	}
	delete(s, "nullable")
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		if s[exclusive] == true && s[bound] != nil {
			s[exclusive] = s[bound]
			delete(s, bound)
		} else if _, isSwitch := s[exclusive].(bool); isSwitch {
			delete(s, exclusive)
		}
	}
	properties, _ := s["properties"].(map[string]schema)
	for name, property := range properties {
		if property["readOnly"] == true { // the server sets it
			delete(properties, name)
			if required, ok := s["required"].([]string); ok {
				s["required"] = slices.DeleteFunc(required, func(n string) bool { return n == name })
			}
		}
	}
}
