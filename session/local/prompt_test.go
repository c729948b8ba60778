package local

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"qwenaudio/internal/llm"
	"qwenaudio/session"
)

func TestALongConversationFitsAndSeldomMovesItsStart(t *testing.T) {
	m := mind{contextTokens: 4096, ours: true, callsTools: true}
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
			size += session.Tokens(message.Text)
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

func TestOnACPUThePromptStaysShortButKeepsARecentPaste(t *testing.T) {
	m := mind{contextTokens: 8192, ours: true, onCPU: true, callsTools: true}
	chat := slices.Repeat([]session.Exchange{{User: "And then?", Steps: []session.Step{{Text: strings.Repeat("word ", 20)}}}}, 5000)
	request, _ := m.request(session.Turn{History: chat}, "Hi")
	if n := len(request.Messages); n < 30 || n > 90 {
		t.Errorf("a long chat gives %d messages", n)
	}
	paste := session.Exchange{User: strings.Repeat("report ", 2000) + "end", Steps: []session.Step{{Text: "Read."}}}
	request, _ = m.request(session.Turn{History: slices.Concat(chat, []session.Exchange{paste}, chat[:4])}, "Hi")
	if !slices.ContainsFunc(request.Messages, func(message llm.Message) bool { return message.Text == paste.User }) {
		t.Error("the paste was forgotten")
	}
}

func TestAQuestionThatOllamaWouldCutIsRefused(t *testing.T) {
	m := mind{contextTokens: 4096, ours: true, callsTools: true}
	if _, err := m.request(session.Turn{}, strings.Repeat("word ", 5000)); err == nil || !strings.Contains(err.Error(), "CONTEXT_TOKENS") {
		t.Errorf("error %v", err)
	}
}

func TestLongResultsAreCutToFitAndTheQuestionIsNot(t *testing.T) {
	question, page := strings.Repeat("why ", 100), strings.Repeat("word ", 4000)
	messages := []llm.Message{{Role: llm.System}, {Role: llm.User, Text: question}, {Role: llm.ToolResult, Text: page}, {Role: llm.ToolResult, Text: "short"}}
	fit(messages, 1000)
	if size := session.Tokens(messages[2].Text); size > 900 || size < 600 || messages[1].Text != question || messages[3].Text != "short" {
		t.Errorf("the page has %d tokens, beside %.20q and %q", size, messages[1].Text, messages[3].Text)
	}
}
