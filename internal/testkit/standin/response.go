package standin

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// response is a reply in progress.
type response struct {
	*record
	id        string
	script    Reply
	params    object
	turn      *Item // the detected turn that started it; nil if the client did
	spoken    bool
	aside     bool // it stays out of the conversation
	steps     []step
	stop      context.CancelFunc // ends the goroutine that plays the steps
	created   bool
	cancelled bool
	output    []*Item
	writing   *Item  // the last of output, until it is closed
	sound     []byte // not sent yet
	sent      int    // bytes of sound
	sentence  string // not sent yet, under RepeatedDone
}

// step is a point, a pause or an action.
type step struct {
	point Point
	pause time.Duration
	do    func()
}

func (c *conn) createResponse(params object) *refusal {
	const noInput = "The input has no messages or no user message."
	open := c.openCalls()
	switch {
	case c.smartTurn() && c.detector.itemID != "":
		return mistake("", "", "Cannot create a response while the user is speaking.").excusedIf(true)
	case c.reply != nil:
		wording := pick(c.is(dashScope) && !c.has(OtherWording),
			"Cannot create response while another response is in progress.", "Conversation already has an active response.")
		return mistake("conversation_already_has_active_response", "", "%s", wording).excusedIf(c.reply.turn != nil)
	case c.is(SpeechToSpeech) && len(open) > 0:
		return mistake("function_call_output_pending", "", "Call %s has no output yet.", open[0].CallID)
	case c.lostOutput, c.has(NeedsUser) && c.find(func(item *Item) bool { return item.Role == "user" }) == nil:
		c.lostOutput = false
		return mistake("", "", noInput).excusedIf(true)
	case !c.fresh && c.is(Audio) && !c.handsFree() && !c.has(AnswersAgain):
		return mistake("", "", noInput)
	case !c.fresh && c.lostCommit:
		c.violate("response.create: it followed a refused commit, so the previous turn was answered again")
	case len(open) > 0 && len(c.responses) > 0 && c.items[len(c.items)-1].Type == "function_call_output" && c.sameTurn(open[len(open)-1]):
		c.violate("response.create: sent before every call had its output")
	}
	c.respond(params, nil)
	return nil
}

// sameTurn reports whether the user has said nothing since item.
func (c *conn) sameTurn(item *Item) bool {
	return !slices.ContainsFunc(c.items[slices.Index(c.items, item):], func(later *Item) bool { return later.Role == "user" })
}

func (c *conn) respond(params object, turn *Item) {
	r := &response{id: c.newID("resp"), script: shift(&c.replies, Reply{Text: DefaultReply}), params: params, turn: turn}
	if c.is(dashScope) && !c.has(ObeysOptions) {
		params = with(object{}, params)
		delete(params, "instructions")
		delete(params, "conversation")
	}
	settings := merged(c.session, params)
	r.spoken = slices.Contains(listAt(settings, c.dialect.modalities), any("audio"))
	r.aside = settings["conversation"] == "none"
	r.record = &record{Response: Response{
		Conn: c.index, Model: textAt(settings, "model"), Voice: textAt(settings, c.dialect.voice),
		Instructions: textAt(settings, "instructions"), History: c.visibleHistory(), Repeated: !c.fresh,
	}}
	for _, tool := range listAt(settings, "tools") {
		r.Tools = append(r.Tools, textAt(as[object](tool), pick(c.is(dashScope), "function.name", "name")))
	}
	if input, ok := settings["input"].([]any); ok {
		r.History = nil
		for _, wire := range input {
			r.History = append(r.History, *parseItem(as[object](wire)))
		}
	}
	c.responses = append(c.responses, r.record)
	c.reply, c.fresh, c.lostCommit = r, c.fresh && (r.aside || r.script.Fault != 0), false
	c.restartIdleTimer()
	c.play(r, c.plan(r))
}

// play runs steps in place of those that r had left. They take the lock one at a
// time, so the client's events fall between them.
func (c *conn) play(r *response, steps []step) {
	if r.stop != nil {
		r.stop()
	}
	ctx, stop := context.WithCancel(c.ctx)
	r.steps, r.stop = steps, stop
	// What needs no wait happens at once, so a create is answered before the next event is read.
	if len(steps) > 1 && steps[0].point == BeforeCreated && !r.waitsAt(BeforeCreated) && steps[1].do != nil {
		r.steps = steps[2:]
		steps[1].do()
	}
	c.running.Go(func() {
		for more := true; more; {
			var next step
			c.locked(func() {
				if more = ctx.Err() == nil && !c.closed && len(r.steps) > 0; more {
					next = shift(&r.steps, step{})
					c.perform(r, next)
				}
			})
			r.wait(ctx, next)
		}
	})
}

func (r *response) waitsAt(point Point) bool {
	return r.script.DropAt == point || r.script.Hold != nil && r.script.Hold.at == point
}

func (c *conn) perform(r *response, s step) {
	switch {
	case s.do != nil:
		s.do()
	case s.point != 0 && s.point == r.script.DropAt:
		c.drop()
	}
}

func (r *response) wait(ctx context.Context, s step) {
	if gate := r.script.Hold; gate != nil && gate.at == s.point {
		gate.reach.Do(func() { close(gate.reached) })
		select {
		case <-gate.opened:
		case <-ctx.Done():
		}
	}
	if s.pause > 0 {
		select {
		case <-time.After(s.pause):
		case <-ctx.Done():
		}
	}
}

func (c *conn) cancel(id string) *refusal {
	if r := c.reply; r != nil && r.script.OutrunsCancel {
		for c.reply == r && len(r.steps) > 0 {
			if next := shift(&r.steps, step{}); next.do != nil {
				next.do()
			}
		}
	}
	r := c.reply
	if r == nil || r.cancelled || cmp.Or(id, r.id) != r.id {
		if c.is(SpeechToSpeech) {
			return nil
		}
		wording := pick(c.is(OpenAI), "Cancellation failed: no active response found",
			pick(c.is(Omni), "Conversation has none active response.", "Conversation has no active response."))
		return &refusal{code: "response_cancel_not_active", message: wording}
	}
	r.cancelled = true
	end := func() { c.finish("cancelled", object{"reason": "client_cancelled"}) }
	if !c.has(AudioAfterCancel) || r.writing == nil || len(r.sound) == 0 {
		end()
		return nil
	}
	tail := slices.Repeat([]step{{do: func() { c.sendAudio(r) }}, {pause: chunk}}, 3)
	c.play(r, append(tail, step{do: end}))
	return nil
}

// finish ends the running response, with whatever it has produced.
func (c *conn) finish(status string, details object) {
	r := c.reply
	r.stop()
	if !r.created && c.is(hosted) {
		c.announce(r)
	}
	if r.created && (!r.cancelled || !c.has(SilentCancel)) {
		c.closeItem(r, "incomplete")
		body := c.describeResponse(r, status)
		if details != nil {
			body["status_details"] = with(details, object{"type": status})
		}
		if status == "completed" || !c.is(Audio) {
			body["usage"] = c.usage()
		}
		c.send("response.done", object{"response": body})
	}
	r.Status, c.reply = status, nil
	c.restartIdleTimer()
	c.sendLateEvents()
	for len(c.heldItems) > 0 {
		c.refuse("conversation.item.create", c.createItem(shift(&c.heldItems, nil)))
	}
}

func (c *conn) describeResponse(r *response, status string) object {
	output := []object{}
	for _, item := range r.output {
		output = append(output, c.wire(item, pick(item.Incomplete, "incomplete", "completed")))
	}
	body := object{"id": r.id, "object": "realtime.response", "status": status, "output": output}
	if metadata := r.params["metadata"]; metadata != nil {
		body["metadata"] = metadata
	}
	return body
}

// The tokens that every response reports.
const (
	InputTextTokens   = 100
	InputAudioTokens  = 20
	OutputTextTokens  = 10
	OutputAudioTokens = 30
	CachedTokens      = 64 // OpenAI only
)

func (c *conn) usage() object {
	const in, out = InputTextTokens + InputAudioTokens, OutputTextTokens + OutputAudioTokens
	usage := object{"total_tokens": in + out, "input_tokens": in, "output_tokens": out}
	input := object{"text_tokens": InputTextTokens, "audio_tokens": InputAudioTokens}
	output := object{"text_tokens": OutputTextTokens, "audio_tokens": OutputAudioTokens}
	switch {
	case c.is(dashScope):
		usage["input_tokens_details"], usage["output_tokens_details"] = input, output
	case c.is(OpenAI):
		usage["input_token_details"], usage["output_token_details"] = with(input, object{"cached_tokens": CachedTokens, "image_tokens": 0}), output
	}
	return usage
}
