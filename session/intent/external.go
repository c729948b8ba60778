package intent

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

// How alike a request and the description of an MCP or OpenAPI tool must be, to call it and to ask about it.
const surelyExternal, maybeExternal = 0.6, 0.45

// hint is added to that for a word in common, which a name or a number in the request would dilute,
// and for a question that no language model could answer.
const hint = 0.15

// A parameter is one of an external tool's.
type parameter struct {
	name        string
	Type        any    `json:"type"`
	Description string `json:"description"`
	Enum        []any  `json:"enum"`
}

func (p parameter) numeric() bool { return p.Type == "number" || p.Type == "integer" }

func (r Router) external() tools.Set {
	var set tools.Set
	for _, tool := range r.Tools {
		if strings.Contains(tool.Name, "__") {
			set = append(set, tool)
		}
	}
	return set
}

// title is an external tool's own name, as words.
func title(name string) string {
	_, own, _ := strings.Cut(name, "__")
	_, own, _ = strings.Cut(own, "__")
	var spaced strings.Builder
	for i, r := range own {
		if i > 0 && 'A' <= r && r <= 'Z' && own[i-1] >= 'a' {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.Join(words(spaced.String()), " ")
}

// descriptions has two texts for each tool: its name, and the start of what it says of itself.
func descriptions(set tools.Set) (texts []string) {
	for _, tool := range set {
		opening, _, _ := strings.Cut(plain.Line(tool.Description), ". ")
		texts = append(texts, title(tool.Name), title(tool.Name)+": "+opening)
	}
	return texts
}

// nearestExternal returns the few tools that text is most like, and the likeness of the first.
func (r Router) nearestExternal(ctx context.Context, model *Model, text string, fresh bool) (likely tools.Set, likeness float64, err error) {
	set := r.external()
	// A likeness is only of topic: "how does an echo work?" is very like a tool named echo.
	if set == nil || !model.reads(text) || holds("general knowledge", text) {
		return nil, 0, nil
	}
	texts := descriptions(set)
	ranked, err := model.nearest(ctx, text, texts)
	if err != nil {
		return nil, 0, err
	}
	for i, near := range ranked {
		if sharesKeyword(text, texts[near.index]) {
			ranked[i].likeness += hint
		}
		if fresh {
			ranked[i].likeness += hint
		}
	}
	sortByLikeness(ranked)
	for _, near := range ranked {
		tool := set[near.index/2]
		if near.likeness >= maybeExternal && len(likely) < maxLikely && !slices.ContainsFunc(likely, func(t tools.Tool) bool { return t.Name == tool.Name }) {
			likely = append(likely, tool)
		}
	}
	return likely, ranked[0].likeness, nil
}

func (r Router) useExternal(ctx context.Context, likely tools.Set, text string, sure bool) (reading, error) {
	if r.Capable {
		return r.delegate(ctx, likely)
	}
	tool := likely[0]
	schema := decode[struct {
		Properties map[string]parameter
		Required   []string
	}](tool.Parameters)
	given := map[string]json.RawMessage{}
	if len(schema.Properties) > 0 {
		call, err := r.Choose(ctx, likely[:1], false)
		if err != nil {
			return reading{}, err
		}
		maps.Copy(given, decode[map[string]json.RawMessage](call.Arguments))
	}
	// A model that cannot call tools fills every field, whether or not the user said anything of it.
	maps.DeleteFunc(given, func(name string, value json.RawMessage) bool { return !said(value, text, tool.Name) })
	q := request{kind: written, unsure: !sure, call: api.IntendedCall{Tool: tool.Name, Arguments: encode(given)}}
	for _, name := range schema.Required {
		if wanted := schema.Properties[name]; given[name] == nil {
			wanted.name = name
			q.wanted = append(q.wanted, wanted)
		}
	}
	return one(q), nil
}

// said reports whether a value is a part of the user's words, other than the whole or the tool's name.
func said(value json.RawMessage, text, tool string) bool {
	spaced := func(text string) string { return " " + strings.Join(words(text), " ") + " " }
	part := spaced(cmp.Or(decode[string](value), string(value)))
	return strings.Contains(spaced(text), part) && part != spaced(text) && !strings.Contains(spaced(title(tool)), part)
}

// supply gives a written call its next parameter, and reports whether text could be that.
func (q *request) supply(text string) bool {
	wanted := q.wanted[0]
	var value any = text
	switch at := slices.IndexFunc(wanted.Enum, func(choice any) bool { return said(encode(choice), "it is "+text, "") }); {
	case at >= 0:
		value = wanted.Enum[at]
	case wanted.Enum != nil:
		return false
	case wanted.numeric():
		if _, err := strconv.ParseFloat(text, 64); err != nil && number(text) == 0 {
			return false
		}
		value = number(text)
	case wanted.Type == "boolean":
		value = agrees(text)
	case wanted.Type == "array":
		value = items(text)
	}
	given := decode[map[string]json.RawMessage](q.call.Arguments)
	given[wanted.name] = encode(value)
	q.call.Arguments, q.wanted = encode(given), q.wanted[1:]
	return true
}
