// Package remember holds the voice's tools for the memory documents and the named lists.
package remember

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/safefile"
	"qwenaudio/memory"
	"qwenaudio/session/tools"
)

// Tools are `memory` and `notes`. Both are Repeatable for the sake of reading after a write; adding twice adds once.
func Tools(store *memory.Store) tools.Set { return tools.Set{memoryTool(store), notesTool(store)} }

func memoryTool(store *memory.Store) tools.Tool {
	return tools.Tool{
		Name:    "memory",
		InOrder: true,
		Description: "Remember, correct or forget when the user asks or states something lasting. " +
			"Document user holds standing directions; memory holds facts. Never secrets.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["read","append","replace"]},` +
			`"document":{"type":"string","enum":["user","memory","all"]},"content":{"type":"string","description":"To append"},` +
			`"old_text":{"type":"string","description":"Exact, unique"},"new_text":{"type":"string","description":"Empty deletes"}},"required":["action"]}`),
		Repeatable: true,
		Show: func(call tools.Call) (string, string) {
			return tools.Arguments[memoryArguments](call).Action, ""
		},
		Confirm: confirmEdit,
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			arguments := tools.Arguments[memoryArguments](call)
			if arguments.Action == "read" {
				return read(store, arguments.Document)
			}
			edit, err := arguments.edit()
			if err != nil {
				return nil, err
			}
			return write(store, edit, byVoice(ctx, call))
		},
	}
}

type memoryArguments struct {
	Action   string  `json:"action"`
	Document string  `json:"document"`
	Content  string  `json:"content"`
	Old      string  `json:"old_text"`
	New      *string `json:"new_text"`
}

func (a memoryArguments) edit() (api.MemoryEdit, error) {
	edit := api.MemoryEdit{Document: memory.DocumentNamed(a.Document)}
	switch {
	case a.Action != "append" && a.Action != "replace":
		return edit, tools.Errorf("invalid_memory_action", "The action must be read, append or replace.")
	case edit.Document != api.UserDocument && edit.Document != api.MemoryDocument:
		return edit, tools.Errorf(string(memory.InvalidDocument), "The document must be user, for a direction, or memory, for a fact.")
	case a.Action == "append":
		edit.New = a.Content
	case strings.TrimSpace(a.Old) == "" || a.New == nil:
		// A forgotten new_text must not delete anything.
		return edit, tools.Errorf(string(memory.InvalidEdit), "Give old_text and new_text, which is empty to delete.")
	default:
		edit.Old, edit.New = a.Old, *a.New
	}
	return edit, nil
}

// confirmEdit asks nothing about a call that will be refused anyway.
func confirmEdit(call tools.Call) *api.Authorization {
	edit, err := tools.Arguments[memoryArguments](call).edit()
	if !call.Unprompted || err != nil || memory.HasSecret(edit.New) {
		return nil
	}
	file := strings.ToUpper(edit.Document) + ".md"
	return &api.Authorization{Category: "write", Subject: file, Summary: memory.Diff(file, edit.Old, edit.New)}
}

func byVoice(ctx context.Context, call tools.Call) memory.Origin {
	return memory.Origin{Author: api.ByVoice, Words: call.Words(ctx), TurnID: call.TurnID}
}

type document struct {
	ID       string `json:"id"`
	Scope    string `json:"scope"`
	Content  string `json:"content"`
	Format   string `json:"format"`
	Revision string `json:"revision"`
	Editable bool   `json:"editable"`
}

// documents are the named one, or both for no name.
func documents(store *memory.Store, name string) ([]document, error) {
	found := []document{}
	for _, scope := range []string{api.UserDocument, api.MemoryDocument} {
		if name != "" && name != scope {
			continue
		}
		content, revision, err := store.Substance(scope)
		if err != nil {
			return nil, err
		}
		if content != "" {
			found = append(found, document{scope + "_document", scope, content, "markdown", revision, true})
		}
	}
	return found, nil
}

func read(store *memory.Store, asked string) (any, error) {
	name := memory.DocumentNamed(asked)
	if name == api.AssistantDocument || name == "" && cmp.Or(asked, "all") != "all" {
		return nil, tools.Errorf(string(memory.InvalidDocument), "The document must be user, memory or all.")
	}
	found, err := documents(store, name)
	status := "ok"
	if len(found) == 0 {
		status = "not_found"
	}
	return struct {
		Status    string     `json:"status"`
		Count     int        `json:"count"`
		Documents []document `json:"documents"`
	}{status, len(found), found}, err
}

// write does not echo the document: the next prompt has it, and a copy would slow every later turn.
func write(store *memory.Store, edit api.MemoryEdit, by memory.Origin) (any, error) {
	change, err := store.Edit(edit, by)
	switch code := memory.CodeOf(err); {
	case code == memory.NotFound || code == memory.Ambiguous:
		current, _ := documents(store, edit.Document) // it has just been read
		return nil, refusal("failed", string(code), err, current)
	case code == memory.Sensitive:
		return nil, refusal("rejected", string(code), err, nil)
	case code == memory.InvalidEdit:
		return nil, tools.Errorf(string(code), "%v", err)
	case err != nil:
		return nil, failure("memory_write_failed", err)
	case change.ID == 0:
		return json.RawMessage(`{"status":"unchanged","changed":0}`), nil
	}
	return json.RawMessage(`{"status":"updated","changed":1}`), nil
}

func failure(code string, cause error) error {
	return &tools.Error{Code: code, Message: cause.Error(), Retryable: errors.Is(cause, safefile.ErrBusy)}
}

// refusal is a failure with its own status. With the current documents, the model can try again.
func refusal(status, code string, cause error, current []document) error {
	return &tools.Error{Code: code, Message: cause.Error(), Body: struct {
		Status    string     `json:"status"`
		Error     bool       `json:"error"`
		Code      string     `json:"error_code"`
		Message   string     `json:"user_message"`
		Retryable bool       `json:"retryable"`
		Documents []document `json:"documents,omitempty"`
	}{status, true, code, cause.Error(), len(current) > 0, current}}
}
