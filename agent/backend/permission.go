package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	maxSubjectRunes = 80
	maxSummaryBytes = maxDiffBytes + 16<<10
)

// A permissionRequest may lack any of its parts, and is still shown.
type permissionRequest struct {
	SessionID string
	ToolCall  callUpdate
	Options   []struct {
		OptionID string
		Kind     acp.PermissionOptionKind
	}
}

// option picks by kind, since ids and order differ between agents. It is empty if there is none of that kind.
func (r permissionRequest) option(kind acp.PermissionOptionKind) string {
	for _, option := range r.Options {
		if option.Kind == kind {
			return option.OptionID
		}
	}
	return ""
}

// permit returns the id of the option chosen, or nothing, which cancels the request.
func (p *process) permit(ctx context.Context, params json.RawMessage) string {
	request := decode[permissionRequest](params)
	once, always := request.option(acp.PermissionOptionKindAllowOnce), request.option(acp.PermissionOptionKindAllowAlways)
	t := p.turnAsking(request.SessionID)
	if t == nil || t.ctx.Err() != nil {
		return ""
	}
	if t.mode == config.FullMode {
		return cmp.Or(once, always)
	}
	question := t.question(request.ToolCall, params)
	if once != "" {
		question.Choices = append(question.Choices, api.Once)
	}
	if always != "" {
		question.Choices = append(question.Choices, api.Always)
	}
	question.Choices = append(question.Choices, api.Reject)

	asking, withdraw := context.WithCancel(t.ctx)
	defer withdraw()
	defer context.AfterFunc(ctx, withdraw)()
	switch decision := t.to.Permit(asking, question); {
	case decision == "" || asking.Err() != nil:
		return ""
	case decision == api.Always:
		return cmp.Or(always, once)
	case decision == api.Once || decision == api.WholeTask:
		return once // never the lasting one in its place
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refused = true
	return request.option(acp.PermissionOptionKindRejectOnce)
}

// turnAsking is the session's turn. A request from a session that we never opened,
// such as a subagent's, belongs to the one turn in flight; among several, nobody can answer for it.
func (p *process) turnAsking(sessionID string) *turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.sessions[sessionID] == nil && len(p.turns) == 1 {
		for _, only := range p.turns {
			return only
		}
	}
	return p.turns[sessionID]
}

// question fills the gaps in a request from the earlier news of its call.
func (t *turn) question(asked callUpdate, whole json.RawMessage) api.Authorization {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.merge(asked)
	question := api.Authorization{Category: categoryOf(c.kind), Subject: c.title}
	var parts []string
	switch command := c.command(); {
	case command != "":
		question.Category, question.Subject, parts = "run", command, []string{command, otherArguments(c.input), c.diff}
	case c.diff != "":
		question.Category, parts = "write", append(slices.Clone(c.paths), c.diff)
	default:
		parts = slices.Concat([]string{c.title}, c.paths, []string{indented(c.input), c.output})
	}
	if question.Category != "run" && len(c.paths) > 0 {
		names := make([]string, len(c.paths))
		for i, path := range c.paths {
			names[i] = filepath.Base(path)
		}
		question.Subject = strings.Join(names, ", ")
	}
	parts = slices.Compact(slices.DeleteFunc(parts, func(part string) bool { return part == "" }))
	question.Summary = abridge(cmp.Or(strings.Join(parts, "\n"), indented(whole)), maxSummaryBytes)
	question.Subject = plain.Clip(plain.Line(question.Subject), maxSubjectRunes)
	return question
}

// otherArguments shows what besides its words decides what a command does, such as its directory.
func otherArguments(input json.RawMessage) string {
	var lines []string
	for name, value := range decode[map[string]json.RawMessage](input) {
		if !slices.Contains([]string{"command", "cmd", "description", "timeout", "approvalId", "name"}, name) && !isEmpty(value) && string(value) != "false" {
			lines = append(lines, "# "+name+": "+cmp.Or(decode[string](value), string(value)))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func categoryOf(kind string) string {
	switch kind {
	case "execute":
		return "run"
	case "edit", "delete", "move":
		return "write"
	case "read":
		return "read"
	case "search", "fetch":
		return "search"
	case "other":
		return "tool"
	}
	return "other"
}

func outcomeOf(optionID string) acp.RequestPermissionResponse {
	if optionID == "" {
		return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(acp.PermissionOptionId(optionID))}
}
