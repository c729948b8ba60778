package intent

import (
	"context"
	"strconv"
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
// Only an order to undo is carried out at once. A complaint or a correction is read back.
func (r Router) takeBack(ctx context.Context, text string) (requests []request) {
	m := find("taking back", text)
	if m == nil {
		return nil
	}
	for _, deed := range r.Last {
		q, reversible := reverse(deed)
		if !reversible || r.Now.Sub(deed.At) > patience {
			return nil
		}
		// The line may have been in memory before, so forgetting it always needs a yes.
		q.named, q.support = m.has("order") && !m.has("meant") && q.kind != forget, 1
		requests = append(requests, r.aim(ctx, q)...)
	}
	meant := m.get("meant")
	switch {
	case meant == "":
	case len(requests) != 1 || kindNamed(meant) != "" || holds("question", meant) || holds("talk", meant):
		return nil
	case len(requests[0].Items) == 1 && items(meant) != nil:
		instead := arguments{Action: "add", List: requests[0].List, Items: items(meant)}
		return append(requests, request{kind: listAdd, arguments: instead, unsure: true})
	}
	return requests
}

func reverse(deed Deed) (q request, reversible bool) {
	asked, got := decode[arguments](deed.Arguments), decode[result]([]byte(deed.Result))
	switch {
	case got.Code != "":
	case deed.Tool == notesTool && len(got.Added) > 0:
		return request{kind: listRemove, arguments: arguments{Action: "remove", List: got.List, Items: got.Added}}, true
	case deed.Tool == remindTool && got.Number > 0:
		return request{kind: unschedule, arguments: arguments{WorkID: strconv.Itoa(got.Number)}, about: asked.Reminder}, true
	case deed.Tool == memoryTool && asked.Action == "append":
		return request{kind: forget, arguments: arguments{Action: "replace", Document: api.MemoryDocument, Old: asked.Content, New: new("")}}, true
	}
	return q, false
}
