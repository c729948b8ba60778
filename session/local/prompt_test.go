package local

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"qwenaudio/session"
)

func TestALongConversationFitsAndSeldomMovesItsStart(t *testing.T) {
	m := mind{contextTokens: 4096, ours: true, refusesTools: new(atomic.Bool)}
	turn := session.Turn{Instructions: "Be brief."}
	moves, start := 0, ""
	for i := range 500 {
		question := fmt.Sprint("Question number ", i)
		request, err := m.request(turn, question)
		if err != nil {
			t.Fatal(err)
		}
		size := 0
		for _, message := range request.Messages {
			size += tokens(message.Text)
		}
		if size > 4096-answerTokens || request.Messages[0].Text != "Be brief." {
			t.Fatalf("turn %d: %d tokens, starting with %q", i, size, request.Messages[0].Text)
		}
		if first := request.Messages[1].Text; first != start {
			moves, start = moves+1, first
		}
		turn.History = append(turn.History, session.Exchange{User: question, Steps: []session.Step{{Text: strings.Repeat("word ", 20)}}})
	}
	if moves > 25 {
		t.Errorf("the prompt's start moved %d times", moves)
	}
}

func TestAQuestionThatOllamaWouldCutIsRefused(t *testing.T) {
	m := mind{contextTokens: 4096, ours: true, refusesTools: new(atomic.Bool)}
	if _, err := m.request(session.Turn{}, strings.Repeat("word ", 5000)); err == nil || !strings.Contains(err.Error(), "CONTEXT_TOKENS") {
		t.Errorf("error %v", err)
	}
}
