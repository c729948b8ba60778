package backend

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/kballard/go-shellquote"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	maxTitleRunes  = 500
	maxOutputBytes = 32 << 10
	maxDiffBytes   = 256 << 10
)

// A callUpdate is any part of a tool call.
type callUpdate struct {
	ToolCallID          string
	Title, Name, Status string
	ToolKind            string `json:"kind"`
	Content             json.RawMessage
	Locations           []struct{ Path string }
	RawInput, RawOutput json.RawMessage
}

// A call is a tool call as it now stands.
type call struct {
	title, kind, status string
	paths               []string
	input               json.RawMessage
	output, diff        string
}

type callContent struct {
	Type                   string
	Content                block
	Path, OldText, NewText string
}

func (c *call) merge(u callUpdate) {
	c.title, c.kind, c.status = cmp.Or(u.Title, c.title, u.Name), cmp.Or(u.ToolKind, c.kind), cmp.Or(u.Status, c.status)
	if !isEmpty(u.RawInput) {
		c.input = u.RawInput
	}
	var paths, texts, diffs []string
	for _, place := range u.Locations {
		paths = append(paths, place.Path)
	}
	for _, part := range decode[[]callContent](u.Content) {
		if part.Type == "diff" {
			paths, diffs = append(paths, part.Path), append(diffs, udiff.Unified(part.Path, part.Path, part.OldText, part.NewText))
		} else if text := part.Content.markdown(); text != "" {
			texts = append(texts, text)
		}
	}
	if paths != nil {
		c.paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	}
	c.diff = cmp.Or(abridge(strings.Join(diffs, ""), maxDiffBytes), c.diff)
	c.output = cmp.Or(abridge(cmp.Or(strings.Join(texts, "\n"), outputOf(u.RawOutput)), maxOutputBytes), c.output)
}

func outputOf(raw json.RawMessage) string {
	fields := decode[struct {
		Output    string
		Formatted string `json:"formatted_output"`
	}](raw)
	return cmp.Or(decode[string](raw), fields.Output, fields.Formatted)
}

func (c *call) step() api.WorkStep {
	return api.WorkStep{
		Kind: cmp.Or(c.kind, "other"), Title: plain.Clip(cmp.Or(c.command(), c.title), maxTitleRunes),
		Status: cmp.Or(c.status, "pending"), Output: c.output, Diff: c.diff,
	}
}

// command is what a shell would be given. The title may be only the model's account of it.
func (c *call) command() string {
	if c.kind != "execute" && c.kind != "other" && c.kind != "" {
		return ""
	}
	input := decode[struct{ Command, Cmd json.RawMessage }](c.input)
	return cmp.Or(decode[string](input.Command), shellquote.Join(decode[[]string](input.Command)...), decode[string](input.Cmd))
}

func isEmpty(raw json.RawMessage) bool {
	return len(raw) == 0 || string(raw) == "null" || string(raw) == "{}"
}

func indented(raw json.RawMessage) string {
	var text bytes.Buffer
	if isEmpty(raw) || json.Indent(&text, raw, "", "  ") != nil {
		return ""
	}
	return text.String()
}

// abridge keeps both ends of a long text, and says what it left out.
func abridge(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes are not shown]\n%s", text[:limit/2], len(text)-limit, text[len(text)-limit/2:]), "")
}
