package remember

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/memory"
	"qwenaudio/session/tools"
)

const maxItemsPerCall = 20

func notesTool(store *memory.Store) tools.Tool {
	return tools.Tool{
		Name:        "notes",
		InOrder:     true,
		Description: "The user's named lists, such as shopping or to-do. add creates a list; clear empties it and drop deletes it, by exact name.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["lists","show","add","remove","clear","drop"]},` +
			`"list":{"type":"string"},"items":{"type":"array","items":{"type":"string"},"maxItems":20}},"required":["action"]}`),
		Repeatable: true,
		Show: func(call tools.Call) (string, string) {
			request := tools.Arguments[api.ListRequest](call)
			return request.Action + " " + request.List, ""
		},
		Confirm: confirmListChange,
		Run: func(ctx context.Context, call tools.Call) (any, error) {
			request := tools.Arguments[api.ListRequest](call)
			if err := check(request); err != nil {
				return nil, err
			}
			if !changes(request) {
				return readLists(store, request)
			}
			result, err := store.ChangeList(request, byVoice(ctx, call))
			if memory.CodeOf(err) == memory.Sensitive {
				return nil, refusal("rejected", "sensitive_notes", err, nil)
			} else if err != nil {
				return nil, failure("notes_write_failed", err)
			}
			return result, nil
		},
	}
}

func changes(request api.ListRequest) bool {
	return slices.Contains([]string{"add", "remove", "clear", "drop"}, request.Action)
}

func check(request api.ListRequest) error {
	switch {
	case request.Action == "lists":
	case request.Action != "show" && !changes(request):
		return tools.Errorf("invalid_notes_action", "The action must be lists, show, add, remove, clear or drop.")
	case plain.Line(request.List) == "":
		return tools.Errorf("missing_notes_target", "Name the list.")
	case request.Action != "add" && request.Action != "remove":
	case plain.Line(strings.Join(request.Items, "")) == "" || len(request.Items) > maxItemsPerCall:
		return tools.Errorf("missing_notes_items", "Give from 1 to %d items, as an array.", maxItemsPerCall)
	}
	return nil
}

func confirmListChange(call tools.Call) *api.Authorization {
	request := tools.Arguments[api.ListRequest](call)
	if !call.Unprompted || !changes(request) || check(request) != nil {
		return nil
	}
	summary := strings.Join(append([]string{request.Action + " " + request.List}, request.Items...), "\n  ")
	return &api.Authorization{Category: "write", Subject: request.List, Summary: summary}
}

type listSummary struct {
	List      string `json:"list"`
	Count     int    `json:"count"`
	UpdatedAt int64  `json:"updated_at"`
}

func readLists(store *memory.Store, request api.ListRequest) (any, error) {
	lists, err := store.Lists()
	if err != nil {
		return nil, err
	}
	if request.Action == "show" {
		at, result := memory.FindList(memory.Names(lists), request.List)
		if at < 0 {
			return result, nil
		}
		return struct {
			api.ListResult
			Items []memory.Item `json:"items"`
		}{result, append([]memory.Item{}, lists[at].Items...)}, nil
	}
	summaries, status := []listSummary{}, "empty"
	for _, list := range lists {
		summaries, status = append(summaries, listSummary{list.Name, len(list.Items), list.UpdatedAt}), "ok"
	}
	slices.SortStableFunc(summaries, func(a, b listSummary) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
	return struct {
		Status string        `json:"status"`
		Lists  []listSummary `json:"lists"`
	}{status, summaries}, nil
}
