package intent

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

// A Deed is a call that was made, and what came of it.
type Deed struct {
	api.IntendedCall
	Result string
	At     time.Time
}

// takeBack reverses what the last turn added, as a recogniser may well have misheard it.
// Only a plain order to undo one thing is carried out at once.
func (r Router) takeBack(ctx context.Context, text string, voice wording) (plan Plan, taken bool) {
	m := find("taking back", bare(text))
	if m == nil || r.Last == nil {
		return plan, false
	}
	var requests []request
	for _, deed := range r.Last {
		q, reversible := r.reverse(deed)
		if !reversible || r.Now.Sub(deed.At) > patience {
			return plan, false
		}
		q.named, q.support = q.named && m.has("order") && !m.has("meant") && len(r.Last) == 1 && !r.Approval, 1
		requests = append(requests, r.aim(ctx, q)...)
	}
	switch meant := m.get("meant"); {
	case meant == "":
	case len(requests) != 1 || kindNamed(meant) != "" || holds("question", meant) || holds("talk", meant) || holds("no correction", meant):
		return plan, false
	case requests[0].kind == unschedule:
		return Plan{Say: voice.NoChange}, true
	case requests[0].kind == listRemove:
		requests = requests[0].replaced(items(m.get("wrong")), items(meant))
	}
	return r.plan(weigh(requests, text, false, voice), voice), requests != nil
}

// reverse is named if nothing but the deed could be lost by it.
func (r Router) reverse(deed Deed) (q request, reversible bool) {
	asked, got := decode[arguments](deed.Arguments), decode[result]([]byte(deed.Result))
	switch {
	case got.Code != "":
	case deed.Tool == notesTool && len(got.Added) > 0:
		// In place of an item that has gone since, the tool would take one like it.
		left, _ := partition(got.Added, r.Items(got.List))
		return request{kind: listRemove, named: true, arguments: arguments{Action: "remove", List: got.List, Items: left}}, left != nil
	case deed.Tool == remindTool:
		for _, task := range r.Tasks() {
			if task.Number == got.Number {
				return request{kind: unschedule, named: !isWork(task), arguments: arguments{WorkID: strconv.Itoa(task.Number)}, about: asked.Reminder}, true
			}
		}
	case deed.Tool == memoryTool && asked.Action == "append": // the line may have been there before
		return request{kind: forget, arguments: arguments{Action: "replace", Document: api.MemoryDocument, Old: asked.Content, New: new("")}}, true
	}
	return q, false
}

// replaced turns the removal of what was added into a correction. It is nil unless the words show which items were wrong.
func (q request) replaced(wrong, meant []string) (requests []request) {
	removed, _ := partition(q.Items, wrong)
	if removed == nil && len(meant) >= len(q.Items) {
		_, removed = partition(q.Items, meant)
	}
	_, added := partition(meant, q.Items)
	if q.Items = removed; removed == nil || added == nil {
		return nil
	}
	return []request{q, {kind: listAdd, unsure: true, arguments: arguments{Action: "add", List: q.List, Items: added}}}
}

func partition(items, others []string) (among, rest []string) {
	for _, item := range items {
		if slices.ContainsFunc(others, func(other string) bool { return strings.EqualFold(item, other) }) {
			among = append(among, item)
		} else {
			rest = append(rest, item)
		}
	}
	return among, rest
}
