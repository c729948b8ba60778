package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"qwenaudio/agent"
	"qwenaudio/agent/backend"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/session/tools"
)

const (
	maxInputRefs  = 8
	subjectLength = 80
)

type order struct {
	Objective string   `json:"objective"`
	InputRefs []string `json:"input_refs"`
	Agent     string   `json:"agent"`
	Project   string   `json:"project"`
	FollowUp  loose    `json:"follow_up"`
	ReadOnly  loose    `json:"read_only"`
	Worktree  loose    `json:"worktree"`
}

func (f foreman) spawn() tools.Tool {
	return tools.Tool{
		Name:    "spawn_thinking",
		InOrder: true,
		Description: "Start a background task on the user's coding agent, for work with files, code or commands. " +
			"One call per separate request. The result is announced later: say only that it has begun.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"objective":{"type":"string","description":"The whole request, in the user's language"},` +
			`"follow_up":{"type":"string","description":"The number of a task that this continues, or last"},` +
			`"agent":{"type":"string","description":"Only if the user names one"},` +
			`"project":{"type":"string","description":"Name or path, only if the user names one"},` +
			`"read_only":{"type":"boolean","description":"It changes no file"},` +
			`"worktree":{"type":"boolean","description":"Only if asked: in a separate copy"},` +
			`"input_refs":{"type":"array","items":{"type":"string"},"description":"Names of earlier attachments"}` +
			`},"required":["objective"]}`),
		Show: func(call tools.Call) (string, string) { return tools.Arguments[order](call).Objective, "" },
		Confirm: func(call tools.Call) *api.Authorization {
			if !call.Unprompted {
				return nil
			}
			asked := tools.Arguments[order](call)
			return &api.Authorization{Category: "tool", Subject: plain.Clip(plain.Line(asked.Objective), subjectLength), Summary: asked.describe()}
		},
		Run: f.start,
	}
}

// describe is all that the user would be agreeing to.
func (o order) describe() string {
	lines := []string{"Start a task: " + o.Objective}
	for _, detail := range [][2]string{{"agent", o.Agent}, {"project", o.Project}, {"follows", o.follows()}, {"files", strings.Join(o.InputRefs, ", ")}} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+detail[1])
		}
	}
	return strings.Join(lines, "\n")
}

// follows is empty for the values with which models fill a parameter that they do not need.
func (o order) follows() string {
	if slices.Contains([]string{"false", "0", "none", "null", "no"}, strings.ToLower(string(o.FollowUp))) {
		return ""
	}
	return string(o.FollowUp)
}

func (f foreman) start(ctx context.Context, call tools.Call) (any, error) {
	asked, words := tools.Arguments[order](call), call.Words(ctx)
	request := agent.Request{Client: f.client, Words: words, SessionID: call.SessionID, TurnID: call.TurnID, Recent: call.Recent, NewTask: api.NewTask{
		Objective: cmp.Or(strings.TrimSpace(asked.Objective), strings.TrimSpace(words)), Agent: asked.Agent, Project: asked.Project,
		ReadOnly: asked.ReadOnly.yes(), Worktree: asked.Worktree.yes(),
	}}
	if request.Objective == "" {
		return nil, tools.Errorf("missing_objective", "Say what the task is to do.")
	}
	var err error
	if request.Files, err = attached(call.Turn, asked.InputRefs); err != nil {
		return nil, tools.Errorf("invalid_input_ref", "%v", err)
	}
	if name := asked.follows(); name != "" {
		parent, err := f.find(call, loose(name), anyTask)
		if err != nil {
			return nil, tools.Errorf("work_submission_failed", "There is no such task in this project to continue. Ask which one is meant, or leave out follow_up.")
		}
		request.Follows = parent.ID
	}
	task, err := f.tasks.Add(request)
	switch {
	case errors.Is(err, agent.ErrNoAgent):
		return nil, tools.Errorf("backend_unavailable", "%v", err)
	case err != nil:
		return nil, tools.Errorf("work_submission_failed", "%v", err)
	}
	accepted := f.receiptOf("accepted", task)
	accepted.Marker = "[thinking]"
	return accepted, nil
}

// attached is the files that the model refers to, and those of this turn, or else of the turn before.
func attached(turn *tools.Turn, refs []string) (files []backend.File, err error) {
	if len(refs) > maxInputRefs {
		return nil, fmt.Errorf("a task takes at most %d input_refs", maxInputRefs)
	}
	named := map[int]bool{}
	for _, ref := range refs {
		at := fileIndex(turn.Files, ref)
		if at < 0 {
			return nil, fmt.Errorf("no attachment of this conversation is named %.80q: a file of the project belongs in the objective", ref)
		}
		if file := turn.Files[at]; file.Path == "" && !file.Current {
			return nil, fmt.Errorf("%s was not kept: the user must attach it again", file.Name)
		}
		named[at] = true
	}
	if len(refs) == 0 && !slices.ContainsFunc(turn.Files, func(file tools.File) bool { return file.Current }) {
		for _, name := range lastAttachments(turn.Recent) {
			named[fileIndex(turn.Files, name)] = true
		}
	}
	for at, file := range turn.Files {
		if file.Current || named[at] && file.Path != "" {
			files = append(files, backend.File{Name: file.Name, MIME: file.MIME, Path: file.Path, Data: file.Data})
		}
	}
	return files, nil
}

// fileIndex finds the newest file of a name, or the Node edition's input_N; -1 if there is none.
func fileIndex(files []tools.File, ref string) int {
	for at, file := range slices.Backward(files) {
		if file.Name == ref || ref == "input_"+strconv.Itoa(at+1) {
			return at
		}
	}
	return -1
}

func lastAttachments(recent []api.Message) []string {
	for _, message := range slices.Backward(recent) {
		if message.Role == api.User {
			return message.Attachments
		}
	}
	return nil
}
