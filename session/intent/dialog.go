package intent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/approval"
	"qwenaudio/internal/plain"
)

// patience is how long a question waits for its answer. A yes after that may be to something else.
const patience = 3 * time.Minute

// A Question comes before a plan's calls, all of which wait for its answer.
type Question struct {
	Text string
	// Asks is api.AsksConfirm or api.AsksArgument.
	Asks string
	// Doubtful says that a yes may not be to this: a request for approval began after it, or hands-free it was not heard out.
	Doubtful bool

	requests []request
	about    int // the index of the request that lacks an argument
	voice    wording
	at       time.Time
}

func (r Router) plan(requests []request, voice wording) Plan {
	plan := Plan{voice: voice}
	for i, q := range requests {
		switch call := q.toCall(); {
		case q.kind == stop:
			plan.Say = voice.Okay
		case q.kind == again:
			plan.Again, plan.Say = true, voice.NothingSaid
		case r.offer(call.Tool) == nil && (q.kind == scheduled || q.kind == unschedule):
			return Plan{Say: voice.Done["no_reminders"]}
		case r.offer(call.Tool) == nil:
			return Plan{Say: cmp.Or(voice.Off[call.Tool], voice.Off[""])}
		default:
			if i > 0 && q.sameList && requests[i-1].List != "" {
				q.List = requests[i-1].List
			}
			plan.Calls, plan.requests = append(plan.Calls, q.toCall()), append(plan.requests, q)
		}
	}
	question := &Question{requests: plan.requests, voice: voice, at: r.Now}
	question.about = slices.IndexFunc(plan.requests, func(q request) bool { return q.lacks() != noSlot })
	var readBack []string
	for _, q := range plan.requests {
		if q.needsYes() {
			readBack = append(readBack, voice.readBack(q))
		}
	}
	switch {
	case question.about >= 0 && !plan.requests[question.about].unsure:
		question.Asks, question.Text = api.AsksArgument, voice.askFor(plan.requests[question.about])
	case readBack != nil:
		question.Asks, question.Text = api.AsksConfirm, strings.Join(readBack, " ")
	default:
		return plan
	}
	plan.Question = question
	return plan
}

func (q request) needsYes() bool { return q.unsure || q.grave() && !q.named }

func agrees(text string) bool {
	decision := approval.Verdict(text)
	return decision != "" && decision != api.Reject || holds("echo", text)
}

// resume takes text as the answer to a question, unless it is something else.
func (r Router) resume(ctx context.Context, text string, asked *Question) (plan Plan, answered bool) {
	requests, other := slices.Clone(asked.requests), kindNamed(bare(text))
	switch {
	case r.Now.Sub(asked.at) > patience:
		return plan, false
	case other == again, asked.Doubtful && agrees(text):
		return r.plan(requests, asked.voice), true
	case asked.Asks == api.AsksConfirm && agrees(text):
		for i := range requests {
			// What still lacks an argument was not read back in full.
			requests[i].named, requests[i].unsure = requests[i].named || requests[i].lacks() == noSlot, false
		}
		return r.plan(requests, asked.voice), true
	case approval.Verdict(text) == api.Reject || other == stop:
		return Plan{Say: asked.voice.Dropped}, true
	case asked.Asks == api.AsksConfirm:
		return plan, false
	}
	q := requests[asked.about]
	if agrees(text) && q.lacks() != theirSlot {
		return r.plan(requests, asked.voice), true
	}
	if !r.fill(&q, bare(text), other) {
		return plan, false
	}
	return r.plan(slices.Replace(requests, asked.about, asked.about+1, r.aim(ctx, q)...), asked.voice), true
}

// fill gives a request the argument that it lacks, and reports whether text could be that. other is what text names outright.
func (r Router) fill(q *request, text string, other kind) bool {
	lacking := q.lacks()
	if lacking == whenSlot {
		when, rest := q.when.completed(text, r.Now)
		q.when = when
		return (when.known() || when.hourWords != "") && (other == "" || other == remind) && (q.Reminder == "" || len(words(rest)) <= 3)
	}
	if holds("no answer", text) {
		return false
	}
	if other != "" && (lacking != listSlot || other != listShow) || (holds("talk", text) || holds("question", text)) && q.kind != search {
		return false
	}
	switch lacking {
	case theirSlot:
		return q.supply(text)
	case listSlot:
		q.List = r.listMeant(&match{groups: map[string]string{"list": rewrite("list word", text)}}, q.kind, text)
	case itemsSlot:
		q.Items = items(rewrite("answer", text))
	default:
		*q.subject() = rewrite("answer", text)
	}
	return true
}

func (w wording) askFor(q request) string {
	switch lacking := q.lacks(); lacking {
	case theirSlot:
		wanted := q.wanted[0]
		return fmt.Sprintf(w.Ask["parameter"], strings.Join(words(wanted.name), " "))
	case itemsSlot:
		return fmt.Sprintf(w.Ask[string(q.kind)], w.list(q.List))
	case subjectSlot:
		return w.Ask[string(q.kind)]
	case whenSlot:
		if q.Reminder == w.Timer {
			return w.Ask["timer"]
		} else if q.when.hourWords != "" {
			return w.Ask["half"]
		}
		fallthrough
	default:
		return w.Ask[string(lacking)]
	}
}

// readBack says all that a yes would agree to.
func (w wording) readBack(q request) string {
	call := q.toCall()
	if q.lacks() != noSlot && q.kind != written {
		return w.Unsure[call.Tool]
	}
	switch call.Tool {
	case spawnTool:
		if q.FollowUp != "" {
			return fmt.Sprintf(w.Confirm["follow_up"], q.Objective)
		}
		return fmt.Sprintf(w.Confirm["task"], q.Objective)
	case cancelTool:
		if q.about != "" && q.WorkID != "" {
			return fmt.Sprintf(w.Confirm["cancel_named"], plain.Clip(plain.Line(q.about), briefly))
		}
		return fmt.Sprintf(w.Confirm["cancel"], w.task(q.WorkID))
	case manageTool:
		return fmt.Sprintf(cmp.Or(w.Confirm[q.Action], w.Confirm["manage"]), w.task(q.WorkID))
	case remindTool:
		return fmt.Sprintf(w.Confirm[cmp.Or(q.Type, "reminder")+"_later"], q.Reminder)
	case searchTool:
		return fmt.Sprintf(w.Confirm["search"], q.Query)
	case notesTool:
		if q.Items != nil {
			return fmt.Sprintf(w.Confirm[q.Action], w.join(q.Items), w.list(q.List))
		} else if format := w.Confirm[q.Action]; q.Action != "add" && q.Action != "remove" && format != "" {
			return fmt.Sprintf(format, w.list(q.List))
		}
	case memoryTool:
		if q.New != nil && *q.New != "" {
			return fmt.Sprintf(w.Confirm["correct"], entry(q.Old), *q.New)
		} else if q.Action != "read" {
			return fmt.Sprintf(w.Confirm[cmp.Or(q.Action, "append")], entry(q.Old+q.Content))
		}
	}
	return cmp.Or(w.Unsure[call.Tool], fmt.Sprintf(w.Confirm["tool"], title(call.Tool)))
}
