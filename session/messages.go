package session

import (
	"slices"

	"qwenaudio/internal/api"
)

// maxHistoryBytes keeps the History event, escapes and all, inside one frame.
const maxHistoryBytes = api.MaxFrameBytes / 8

// Messages is the exchange as people see it.
func (e Exchange) Messages() (messages []api.Message) {
	if e.Origin == "" {
		messages = append(messages, api.Message{TurnID: e.TurnID, At: e.At, Role: api.User, Content: e.User, Attachments: attachmentNames(e.Attachments)})
	}
	if answer := e.Answer(); answer != "" {
		messages = append(messages, api.Message{
			TurnID: e.TurnID, At: e.At, Role: api.Assistant, Content: answer, Origin: e.Origin, Interrupted: e.Interrupted, Citations: e.Sources,
		})
	}
	return messages
}

// messagesOf is as much of the end of exchanges as fits one event. The turn in progress is not yet interrupted.
func messagesOf(exchanges []Exchange, inProgress string) (messages []api.Message) {
	room := maxHistoryBytes
	for _, exchange := range slices.Backward(exchanges) {
		exchange.Interrupted = exchange.Interrupted && exchange.TurnID != inProgress
		pair := exchange.Messages()
		for _, message := range pair {
			room -= len(message.Content) + 50
			for _, source := range message.Citations {
				room -= len(source.URL) + len(source.Title) + len(source.Snippet) + len(source.Text)
			}
		}
		if room < 0 {
			break
		}
		slices.Reverse(pair)
		messages = append(messages, pair...)
	}
	slices.Reverse(messages)
	return messages
}

// recent is the last few messages that the model knows, before a turn.
func (h *history) recent(turnID string, count int) []api.Message {
	known := slices.Clone(h.exchanges[max(h.index[turnID]-count, 0):h.index[turnID]])
	messages := messagesOf(slices.DeleteFunc(known, func(e Exchange) bool { return e.void || e.Cleared }), "")
	return messages[max(len(messages)-count, 0):]
}
