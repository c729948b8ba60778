package llm

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"
	openai "github.com/sashabaranov/go-openai"
)

// maxReplyBytes stops a model that has fallen into a loop, on a server that sets it no limit.
const maxReplyBytes = 1 << 20

// A replyBuilder joins a stream's chunks into a Reply.
type replyBuilder struct {
	write   func(string)
	text    strings.Builder
	opening string // text held until it is known not to be a thought
	calls   []Call
	callAt  map[int]int // the server's index of a call to ours
	size    int         // of all that has come
	usage   Usage
	asked   time.Time
	wait    time.Duration
	began   bool
	ending  openai.FinishReason
}

func (b *replyBuilder) add(chunk openai.ChatCompletionStreamResponse) {
	if !b.began {
		b.began, b.wait = true, time.Since(b.asked)
	}
	if chunk.Usage != nil {
		b.usage = Usage{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
	}
	if len(chunk.Choices) == 0 {
		return
	}
	choice := chunk.Choices[0]
	b.ending = cmp.Or(choice.FinishReason, b.ending)
	b.size += len(choice.Delta.Content) + len(choice.Delta.Refusal) + len(choice.Delta.ReasoningContent)
	b.addText(choice.Delta.Content + choice.Delta.Refusal)
	for _, piece := range choice.Delta.ToolCalls {
		b.size += len(piece.Function.Arguments)
		b.addCall(piece)
	}
}

// addText skips the <think> block with which some servers open a reasoning model's reply.
func (b *replyBuilder) addText(text string) {
	if b.text.Len() == 0 {
		b.opening = strings.TrimLeft(b.opening+text, " \r\n")
		text = b.opening
		if strings.HasPrefix(text, "<think>") {
			thought, answer, closed := strings.Cut(text[len("<think>"):], "</think>")
			if !closed { // only its end can still matter
				b.opening = "<think>" + thought[max(0, len(thought)-len("</think>")):]
			}
			text = strings.TrimLeft(answer, " \r\n")
		} else if strings.HasPrefix("<think>", text) {
			return
		}
	}
	b.text.WriteString(text)
	if text != "" && b.write != nil {
		b.write(text)
	}
}

func (b *replyBuilder) addCall(piece openai.ToolCall) {
	index := 0
	if piece.Index != nil {
		index = *piece.Index
	}
	// Some servers give every call index 0, and tell them apart by id alone.
	at, known := b.callAt[index]
	if !known || piece.ID != "" && b.calls[at].ID != "" && piece.ID != b.calls[at].ID {
		if b.callAt == nil {
			b.callAt = map[int]int{}
		}
		at = len(b.calls)
		b.callAt[index] = at
		b.calls = append(b.calls, Call{})
	}
	call := &b.calls[at]
	call.ID = cmp.Or(call.ID, piece.ID)
	call.Name = cmp.Or(call.Name, piece.Function.Name)
	call.Arguments += piece.Function.Arguments
}

// incomplete says what is wrong with a stream that has ended, if anything.
func (b *replyBuilder) incomplete() error {
	switch {
	case !b.began:
		return errNotAStream
	case b.ending == "":
		return errBrokeOff
	}
	return nil
}

func (b *replyBuilder) finish() Reply {
	reply := Reply{Text: b.text.String(), Usage: b.usage, Wait: b.wait, CutShort: b.ending == openai.FinishReasonLength}
	if reply.CutShort {
		return reply // the last call's arguments may be half written
	}
	for _, call := range b.calls {
		if call.ID == "" {
			call.ID = "call_" + uuid.NewString()[:8]
		}
		if !json.Valid([]byte(call.Arguments)) {
			call.Arguments = "{}" // servers refuse a history that holds broken JSON
		}
		reply.Calls = append(reply.Calls, call)
	}
	return reply
}
