package recollect_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/llm"
	"qwenaudio/memory/recall"
	"qwenaudio/session/tools"
	"qwenaudio/session/tools/recollect"
)

func TestRecallCitesWhatItFindsButNotTheQuestion(t *testing.T) {
	p := newPast(t)
	p.talkAt(time.Now().AddDate(0, 0, -40), "old", "A trip to Rome", "Lovely.")
	p.talkAt(time.Now().AddDate(0, 0, -5), "plans", "The trip is in May", "Decided.")
	p.write("memory/"+time.Now().UTC().Format(time.DateOnly)+".md", "Trip: take the train.")
	p.tasks = []api.Task{{Number: 7, Status: api.StatusFailed, Objective: "Book the trip", Error: "No rooms.", CompletedAt: time.Now().UnixMilli()}}
	tool, call := recollect.Tool(time.UTC, "", p.search), tools.NewCall(`{"query":"decide trip","days":"14"}`)
	call.SessionID, call.TurnID = "now", p.talk("now", "What did we decide about the trip last week?", "")

	result := tool.Do(t.Context(), call)
	var links []string
	for _, source := range call.Sources.All() {
		links = append(links, source.URL)
	}
	slices.Sort(links)
	want := []string{"qwenaudio:conversation/plans#t2", "qwenaudio:note/" + time.Now().UTC().Format(time.DateOnly) + ".md#1", "qwenaudio:task/7"}
	if !slices.Equal(links, want) {
		t.Errorf("cited %q, want %q", links, want)
	}
	for _, part := range []string{tools.Untrusted, `"number":1,"kind":"conversation"`, "The trip is in May", "(failed) No rooms."} {
		if !strings.Contains(result.JSON, part) {
			t.Errorf("no %q in %s", part, result.JSON)
		}
	}
	if size := len(fmt.Sprintf(`{"name":%q,"description":%q,"parameters":%s}`, tool.Name, tool.Description, tool.Parameters)); size > 400 || !tool.Outside {
		t.Errorf("the definition has %d bytes, and Outside is %v", size, tool.Outside)
	}
	for arguments, want := range map[string]string{`{}`: "invalid_arguments", `{"query":"trip","from":"last week"}`: "Today is", `{"query":"bicycle"}`: "not_found"} {
		if got := tool.Do(t.Context(), tools.NewCall(arguments)).JSON; !strings.Contains(got, want) {
			t.Errorf("%s gives %s", arguments, got)
		}
	}
}

// A pickyModel knows only whether a text is about pets, and refuses some.
type pickyModel struct {
	size int
	down bool
	sent []string
}

func (m *pickyModel) embed(_ context.Context, texts []string) (vectors [][]float32, err error) {
	if m.down {
		return nil, errors.New("nobody is there")
	}
	for _, text := range texts {
		vector := make([]float32, m.size)
		switch {
		case strings.Contains(text, "forbidden"):
			return nil, llm.ErrBadInput
		case strings.Contains(text, "dog") || strings.Contains(text, "puppy"):
			vector[0] = 1
		default:
			vector[1] = 1
		}
		vectors = append(vectors, vector)
	}
	m.sent = append(m.sent, texts...)
	return vectors, nil
}

func TestVectorsFollowThePassages(t *testing.T) {
	p, model := newPast(t), &pickyModel{size: 2}
	query := words("dog")
	query.Embedder = &recall.Embedder{Name: "picky", Embed: model.embed}
	p.talk("puppy", "We got a puppy", "")
	p.talk("refused", "Something forbidden", "")
	p.talk("erased", "The dog bit Zyx", "")
	p.write("memory/2026-01-01.md", strings.Repeat("Taxes.\n\n", 25))
	p.must(p.Erase(t.Context(), "bit Zyx"))
	p.finds(query, "puppy")
	if sent := strings.Join(model.sent, "\n"); strings.Contains(sent, "Zyx") {
		t.Error("erased text was sent to the model")
	}

	model.sent = nil
	p.talk("dog", "Walk the dog", "")
	p.finds(query, "dog", "puppy")
	if want := []string{"dog", "Walk the dog"}; !slices.Equal(model.sent, want) {
		t.Errorf("sent %q, want %q", model.sent, want)
	}

	model.size = 3
	p.finds(query, "dog", "puppy")
	model.down = true
	if found := p.finds(query, "dog"); len(found.Warnings) != 1 || !strings.Contains(found.Warnings[0], "nobody is there") {
		t.Errorf("the warnings are %q", found.Warnings)
	}
}
