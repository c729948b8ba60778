package local

import (
	"unicode/utf8"

	"qwenaudio/internal/llm"
	"qwenaudio/internal/plain"
	"qwenaudio/session"
)

// alwaysKept is how many exchanges stay, if they fit at all, so that a long paste can be asked about.
const alwaysKept = 6

// recent is the end of history, in about comfortable tokens and never more than room.
// When history overflows, half of it goes at once: dropping a turn at a time
// would change the prompt's start, and void the model's cache, at every turn.
func recent(history []session.Exchange, comfortable, room int) []session.Exchange {
	sizes := make([]int, len(history))
	first, total := 0, 0
	shrinkTo := func(limit, end int) {
		for ; total > limit && first < end; first++ {
			total -= sizes[first]
		}
	}
	for i, exchange := range history {
		sizes[i] = exchange.Tokens()
		if total += sizes[i]; total > comfortable {
			shrinkTo(comfortable/2, i+1-alwaysKept)
		}
	}
	shrinkTo(room, len(history))
	return history[first:]
}

func appendExchange(messages []llm.Message, exchange session.Exchange) []llm.Message {
	messages = appendUser(messages, exchange.Question())
	for _, step := range exchange.Steps {
		messages = appendStep(messages, step)
	}
	return messages
}

// appendUser joins a question to one that got no answer, since some models' templates insist on taking turns.
func appendUser(messages []llm.Message, text string) []llm.Message {
	if last := &messages[len(messages)-1]; last.Role == llm.User {
		last.Text += "\n\n" + text
		return messages
	}
	return append(messages, llm.Message{Role: llm.User, Text: text})
}

func appendStep(messages []llm.Message, step session.Step) []llm.Message {
	said := llm.Message{Role: llm.Assistant, Text: step.Text}
	var results []llm.Message
	for _, call := range step.Calls {
		said.Calls = append(said.Calls, llm.Call{ID: call.ID, Name: call.Name, Arguments: call.Arguments})
		results = append(results, llm.Message{Role: llm.ToolResult, CallID: call.ID, Text: call.Result})
	}
	return append(append(messages, said), results...)
}

// fit shortens the longest tool results until all but the system prompt is within room. A server would cut the prompt's start instead.
func fit(messages []llm.Message, room int) {
	const leastKept = 200 // characters
	for {
		total, longest := 0, 0
		for i := 1; i < len(messages); i++ {
			total += session.Tokens(messages[i].Text)
			if messages[i].Role == llm.ToolResult && (longest == 0 || len(messages[i].Text) > len(messages[longest].Text)) {
				longest = i
			}
		}
		length := utf8.RuneCountInString(messages[longest].Text)
		if total <= room || longest == 0 || length <= leastKept {
			return
		}
		messages[longest].Text = plain.Clip(messages[longest].Text, length*3/4)
	}
}
