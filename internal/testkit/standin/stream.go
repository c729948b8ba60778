package standin

import (
	"cmp"
	"math"
	"strings"
	"time"

	"qwenaudio/audio"
)

// chunk is the audio in one delta.
const chunk = 50 * time.Millisecond

// Tone is a 440 Hz note, which the stand-in also hears as speech.
func Tone(length time.Duration, rate int) []int16 {
	pcm := make([]int16, audio.Count(length, rate))
	for i := range pcm {
		pcm[i] = int16(8000 * math.Sin(2*math.Pi*440*float64(i)/float64(rate)))
	}
	return pcm
}

// plan turns a script into steps.
func (c *conn) plan(r *response) []step {
	steps := []step{{point: BeforeCreated}}
	if r.turn != nil && c.has(HeldOutput) {
		steps = append(steps, step{pause: 800 * time.Millisecond})
	}
	steps = append(steps, step{do: func() { c.announce(r) }}, step{point: BeforeAudio})
	if r.script.Fault != 0 {
		return append(steps, step{do: func() { c.failResponse(r.script.Fault) }})
	}
	if r.script.Text != "" || r.script.PCM != nil || r.script.Length > 0 {
		steps = append(steps, c.planSpeech(r)...)
	}
	for _, call := range r.script.Calls {
		steps = append(steps, c.planCall(r, call)...)
	}
	return append(steps, step{point: BeforeDone}, step{do: func() { c.finish("completed", nil) }})
}

func (c *conn) announce(r *response) {
	r.created = true
	c.send("response.created", object{"response": c.describeResponse(r, "in_progress")})
	if c.has(ExtraEvents) {
		c.send("rate_limits.updated", object{"rate_limits": []object{}})
		c.send("response.novelty.delta", object{"response_id": r.id, "delta": object{"new": true}, "item": "new"})
	}
}

func (c *conn) failResponse(fault Fault) {
	_, problem := c.describe(fault)
	if !c.is(OpenAI) {
		c.fail(fault)
	}
	if c.is(OpenAI) && fault == Filtered {
		c.finish("incomplete", object{"reason": "content_filter"})
		return
	}
	c.finish("failed", object{"error": object{"type": problem.kind, "code": problem.code, "message": problem.message}})
}

func (c *conn) chunkBytes() int {
	return 2*audio.Count(chunk, c.outputRate()) + pick(c.has(OddAudio), 1, 0)
}

// planSpeech spreads the words evenly over the audio.
func (c *conn) planSpeech(r *response) []step {
	if r.spoken {
		pcm := r.script.PCM
		if pcm == nil {
			pcm = Tone(cmp.Or(r.script.Length, 400*time.Millisecond), c.outputRate())
		}
		r.sound = audio.Bytes(pcm)
	}
	steps := []step{{do: func() { c.openItem(r, &Item{Type: "message", Role: "assistant"}) }}}
	text, parts := words(r.script.Text), max(2, (len(r.sound)+c.chunkBytes()-1)/c.chunkBytes())
	wordsBefore := func(part int) int { return (part*len(text) + parts - 1) / parts }
	for i := range parts {
		if i == parts/2 {
			steps = append(steps, step{point: MidAudio})
		}
		steps = append(steps, step{do: func() {
			for _, word := range text[wordsBefore(i):wordsBefore(i+1)] {
				c.sendWord(r, word)
			}
			c.sendAudio(r)
		}}, step{pause: pick(r.script.Paced, chunk-r.script.Haste, 0)})
	}
	return append(steps, step{do: func() { c.closeItem(r, "completed") }})
}

func (c *conn) planCall(r *response, call Call) []step {
	arguments := []rune(cmp.Or(call.Arguments, "{}"))
	open := step{do: func() { c.openItem(r, &Item{Type: "function_call", Name: call.Name, CallID: c.newID("call")}) }}
	end := step{do: func() { c.closeItem(r, "completed") }}
	if c.is(SpeechToSpeech) {
		return []step{{point: MidArguments}, {do: func() { open.do(); r.writing.Text = string(arguments); end.do() }}}
	}
	write := func(piece []rune) step {
		return step{do: func() {
			r.writing.Text += string(piece)
			c.sendPart(r, "response.function_call_arguments.delta", object{"delta": string(piece)})
		}}
	}
	return []step{open, write(arguments[:len(arguments)/2]), {point: MidArguments}, write(arguments[len(arguments)/2:]), end}
}

// sendPart sends an event about the item being written.
func (c *conn) sendPart(r *response, name string, event object) {
	place := pick(r.writing.CallID != "", object{"call_id": r.writing.CallID}, object{"content_index": 0})
	c.send(name, with(with(event, place), object{"response_id": r.id, "item_id": r.writing.ID, "output_index": len(r.output) - 1}))
}

func (c *conn) sendOutputItem(r *response, name, status string) {
	if c.is(hosted) || r.writing.CallID != "" {
		c.send(name, object{"response_id": r.id, "output_index": len(r.output) - 1, "item": c.wire(r.writing, status)})
	}
}

func (c *conn) sendContentPart(r *response, name string) {
	if c.is(hosted) {
		part := object{"type": pick(r.spoken, "audio", "text"), pick(r.spoken && c.is(OpenAI), "transcript", "text"): r.writing.Text}
		c.sendPart(r, name, object{"part": part})
	}
}

func (c *conn) openItem(r *response, item *Item) {
	item.ID, item.Incomplete = c.newID("item"), true
	r.output, r.writing = append(r.output, item), item
	c.sendOutputItem(r, "response.output_item.added", "in_progress")
	if !r.aside {
		c.items = append(c.items, item)
		if c.is(hosted) {
			c.send(c.dialect.itemAdded, object{"item": c.wire(item, "in_progress")})
		}
	}
	if item.Type == "message" {
		c.sendContentPart(r, "response.content_part.added")
	}
}

func (c *conn) sendWord(r *response, word string) {
	r.writing.Text += word
	if !r.spoken || !c.has(RepeatedDone) {
		c.sendPart(r, c.dialect.output+pick(r.spoken, "audio_transcript.delta", "text.delta"), object{"delta": word})
	} else if r.sentence += word; endsSentence(word) {
		c.sendTranscriptDone(r)
	}
}

func (c *conn) sendTranscriptDone(r *response) {
	text := r.writing.Text
	if c.has(RepeatedDone) {
		if text, r.sentence = strings.TrimSpace(r.sentence), ""; text == "" {
			return
		}
	}
	c.sendPart(r, c.dialect.output+"audio_transcript.done", object{"transcript": text})
}

func (c *conn) sendAudio(r *response) {
	n := min(c.chunkBytes(), len(r.sound))
	if n == 0 {
		return
	}
	if r.sent == 0 {
		c.enqueue(func() { r.firstAudio.Store(new(time.Now())) })
	}
	c.sendPart(r, c.dialect.output+"audio.delta", object{"delta": r.sound[:n]})
	r.sound, r.sent, c.spoke = r.sound[n:], r.sent+n, true
	r.writing.Audio = audio.Duration(r.sent/2, c.outputRate())
}

func (c *conn) closeItem(r *response, status string) {
	item := r.writing
	if item == nil {
		return
	}
	defer func() { r.writing = nil }()
	item.Incomplete = status != "completed"
	switch {
	case item.Type == "message":
		c.closeMessage(r)
	case !item.Incomplete || c.is(OpenAI):
		c.sendPart(r, "response.function_call_arguments.done", object{"name": item.Name, "arguments": item.Text})
	case c.has(HalfWrittenCall):
		return
	default:
		c.gone[item.ID], c.gone[item.CallID] = true, true
		c.remove(item)
	}
	if c.is(OpenAI) && !r.aside {
		c.send("conversation.item.done", object{"item": c.wire(item, status)})
	}
	c.sendOutputItem(r, "response.output_item.done", status)
}

func (c *conn) closeMessage(r *response) {
	switch {
	case !r.spoken:
		c.sendPart(r, c.dialect.output+"text.done", object{"text": r.writing.Text})
	case c.has(DoneSwap):
		c.sendTranscriptDone(r)
		c.sendPart(r, c.dialect.output+"audio.done", object{})
	default:
		c.sendPart(r, c.dialect.output+"audio.done", object{})
		c.sendTranscriptDone(r)
	}
	c.sendContentPart(r, "response.content_part.done")
}
