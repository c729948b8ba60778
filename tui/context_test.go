package tui

import (
	"strings"
	"testing"

	"qwenaudio/internal/api"
)

func contextNews(reason string, c api.Context) api.Event {
	return api.Event{Type: api.ConversationContext, Reason: reason, Context: &c}
}

func TestNewEndsTheConversationFirst(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.submit("/new")
		s.sent(api.ConversationEnd)
		s.submit("/compact")
		s.shows("not connected yet")
	})
}

func TestClearAndCompact(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.receive(heard("1", "old words"))
		s.submit("/compact")
		s.sent(api.ConversationCompact)
		s.receive(contextNews(api.Compacted, api.Context{Summary: "We spoke of **tea**.", Folded: 6}))
		s.shows("old words", "6 messages were folded", "We spoke of tea.")

		s.receive(contextNews(api.Compacted, api.Context{Summary: "And of cake.", Folded: 90}))
		s.shows("90 earlier messages were folded")
		s.hides("cake", "Summing up")

		s.submit("/clear")
		s.sent(api.ConversationClear)
		s.receive(contextNews(api.Cleared, api.Context{}))
		s.shows("nothing of it goes to memory")
		s.hides("old words", "tea")
	})
}

func TestHistoryAndMessage(t *testing.T) {
	known := contextNews(api.Inspected, api.Context{Summary: "Tea.", Folded: 4, Tokens: 500, Limit: 2000, Messages: []api.Message{
		{Role: api.User, Content: "A long\none, please"},
		{Role: api.Assistant, Content: strings.Repeat("a", 4990) + strings.Repeat(" middle", 3000) + strings.Repeat(" z", 2500) + " END"},
	}})
	converse(t, Options{}, func(s *session) {
		inspect := func(command string) {
			s.submit(command)
			s.sent(api.ConversationInspect)
			s.receive(known)
		}
		inspect("/history")
		s.shows("Messages: 2 · about 500 of 2000 tokens (25%)", "Summary of 4: Tea.", "1 you  A long one, please", "2 qwen aaa")
		inspect("/message 1")
		s.shows("Message 1 of 2 · you", "│ one, please")
		inspect("/message 0")
		s.shows("There is no message 0: they go from 1 to 2.")
		inspect("/message 2")
		s.shows("z END")
		s.submit("/message two")
		s.shows("/message takes a number", "❯ /message two")
		s.sent()
	})
}
