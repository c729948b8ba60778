package tui

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
)

var (
	right    = tea.KeyPressMsg{Code: tea.KeyRight}
	shiftTab = tea.KeyPressMsg{Code: tea.KeyTab, Mod: tea.ModShift}
)

// A fakePast is the memory and the conversations of a fakeGateway.
type fakePast struct {
	memory        api.Memory
	changes       []api.MemoryChange
	conversations []api.Conversation
	passages      []api.Recollection
}

func (g *fakeGateway) Memory(context.Context) (memory api.Memory, _ error) {
	g.with(func() { memory = g.past.memory })
	return memory, nil
}

func (g *fakeGateway) MemoryChanges(context.Context) (changes []api.MemoryChange, _ error) {
	g.with(func() { changes = slices.Clone(g.past.changes) })
	return changes, nil
}

func (g *fakeGateway) SeeMemory(context.Context) error {
	g.with(func() {
		for i := range g.past.changes {
			g.past.changes[i].New = false
		}
	})
	return nil
}

func (g *fakeGateway) noteChange(format string, args ...any) (api.MemoryChange, error) {
	_, err := g.note("", fmt.Sprintf(format, args...))
	return api.MemoryChange{ID: 99}, err
}

func (g *fakeGateway) EditMemory(_ context.Context, e api.MemoryEdit) (api.MemoryChange, error) {
	return g.noteChange("edit %s%s:%d %q to %q", e.Document, e.List, e.Line, e.Old, e.New)
}

func (g *fakeGateway) UndoMemory(_ context.Context, id int) (api.MemoryChange, error) {
	return g.noteChange("undo %d", id)
}

func (g *fakeGateway) EraseMemory(_ context.Context, e api.MemoryEdit) (api.Erasure, error) {
	_, err := g.noteChange("erase %s%s %q", e.Document, e.List, e.Old)
	return api.Erasure{Conversations: []api.Conversation{{Title: "About drinks"}}}, err
}

func (g *fakeGateway) ProposeTidying(_ context.Context, document string) (api.Tidying, error) {
	time.Sleep(time.Second)
	return api.Tidying{Document: document, Revision: "r1", Diff: "--- a\n+++ b\n@@ -1,2 +1 @@\n-- Likes tea\n-- Likes green tea\n+- Likes tea, green most\n"}, nil
}

func (g *fakeGateway) AcceptTidying(_ context.Context, tidying api.Tidying) (api.MemoryChange, error) {
	return g.noteChange("tidy %s %s", tidying.Document, tidying.Revision)
}

func (g *fakeGateway) Conversations(context.Context) ([]api.Conversation, error) {
	return g.past.conversations, nil
}

func (g *fakeGateway) Search(_ context.Context, search api.Search) (found api.Recollections, _ error) {
	if search.Words == "Kyoto" && search.Kind == api.InConversation {
		found.Results = g.past.passages
	}
	return found, nil
}

func (g *fakeGateway) ExportConversation(_ context.Context, id string) (string, error) {
	return "# " + id, nil
}

func (g *fakeGateway) DeleteConversation(_ context.Context, id string) error {
	_, err := g.noteChange("delete %s", id)
	return err
}

func somePast() fakePast {
	at := time.Date(2026, 8, 12, 9, 30, 0, 0, time.Local).UnixMilli()
	return fakePast{
		memory: api.Memory{
			Documents: []api.Document{
				{Name: "user", Used: 1900, Limit: 2000, Entries: []api.Entry{{Text: "- Answer **briefly**", Line: 3}}},
				{Name: "memory", Used: 1200, Limit: 8000, Content: "<!-- a hint -->\n# Facts\n\n| a | b |\n|---|---|\n| 1 | 2 |", Entries: []api.Entry{
					{Text: "- Likes tea", Line: 3, Heading: "Tastes", New: true},
					{Text: "- 每周二晚上去游泳，\x1b[2J游完以后通常在附近的面馆吃一碗牛肉面，然后坐地铁回家。", Line: 4, Heading: "Tastes"},
					{Text: "- Deploys with `make ship`", Line: 7, Heading: "Work"},
					{Text: "- Deploys with `make ship`", Line: 8, Heading: "Work"},
				}},
				{Name: "assistant", Limit: 4000},
			},
			Lists: []api.List{{Name: "shopping", Items: []string{"milk", "green tea"}, Limit: 100}},
		},
		changes: []api.MemoryChange{
			{
				ID: 3, At: at, Document: "memory", Author: api.ByReconciliation, Words: "I have gone off coffee, it is tea for me now", New: true,
				Removed: []string{"- Likes coffee"}, Added: []string{"- Likes tea"}, Diff: "--- a\n+++ b\n@@ -3 +3 @@\n-- Likes coffee\n+- Likes tea\n",
			},
			{ID: 2, At: at, List: "shopping", Author: api.ByVoice, Words: "Put milk on the list", Added: []string{"milk"}},
			{ID: 1, At: at, Document: "user", Author: api.ByUser, Added: []string{"- Speak French"}, Undone: true},
		},
		conversations: []api.Conversation{
			{ID: "first", Title: "Is the new Go out?", Directory: "/src/app", Turns: 3, CreatedAt: at, UpdatedAt: at},
			{ID: "trip", Title: "帮我计划一下秋天的旅行\x1b[2J", Directory: "/notes", Turns: 12, CreatedAt: at, UpdatedAt: at},
		},
		passages: []api.Recollection{{Source: "trip", Text: "After all that weighing up of trains and prices, we settled on Kyoto in November."}},
	}
}

// review opens MEMORY.md in the Memory view.
func (s *session) review() {
	s.gateway.past = somePast()
	s.send(tab, tab, right)
}

func init() {
	maps.Copy(scenes, map[string]func(*session){
		"memory":         (*session).review,
		"memory-history": func(s *session) { s.review(); s.send(left, left) },
		"memory-search":  func(s *session) { s.review(); s.write("/tea") },
		"memory-erase":   func(s *session) { s.review(); s.write("x") },
		"memory-tidy":    func(s *session) { s.review(); s.write("t"); s.wait(time.Second) },
		"conversations":  func(s *session) { s.review(); s.write("c") },
	})
}

func TestEntriesAreAddedEditedAndForgotten(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.review()
		s.submit("aHas a cat")
		s.called(`edit memory:0 "" to "Has a cat"`)
		s.submit("e, green")
		s.called(`edit memory:3 "- Likes tea" to "Likes tea, green"`)
		s.write("Gd")
		s.called("edit memory:8 \"- Deploys with `make ship`\" to \"\"")
		s.shows("u brings it back")
		s.write("u")
		s.called("undo 3")

		s.submit("nbooks")
		s.submit("Dune")
		s.called(`edit books:0 "" to "Dune"`)
		s.submit("/green")
		s.write("d")
		s.called(`edit shopping:0 "green tea" to ""`)
	})
}

func TestARefusedEntryIsKeptToCorrect(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.review()
		s.gateway.refusal = errors.New("that looks like a secret")
		s.submit("aThe code is 1234")
		s.shows("✕ that looks like a secret", "❯ The code is 1234")
	})
}

func TestAFullDocumentOffersATidyUpAndKeepsTheEntry(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInsufficientStorage) }))
	defer server.Close()
	remote, _ := client.Remote(server.URL, "")
	_, full := remote.EditMemory(t.Context(), api.MemoryEdit{})
	converse(t, Options{}, func(s *session) {
		s.review()
		s.gateway.refusal = full
		s.submit("aHas a cat")
		s.shows("MEMORY.md is full")
		s.gateway.refusal = nil
		s.write("y")
		s.wait(time.Second)
		s.shows("not yet written", "+- Likes tea, green most")
		s.called(`edit memory:0 "" to "Has a cat"`)
		s.write("y")
		s.send(enter)
		s.called("tidy memory r1", `edit memory:0 "" to "Has a cat"`)

		s.write("t")
		s.send(esc)
		s.wait(time.Second)
		s.hides("not yet written", "Drafting")
	})
}

func TestTheHistoryUndoesAndErasingAsksFirst(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.review()
		s.write("xn")
		s.called()
		s.write("xy")
		s.called(`erase memory "- Likes tea"`)
		s.shows("still hold it", "About drinks")

		s.write("hhxy")
		s.called(`erase memory "- Likes coffee"`)
		s.send(enter)
		s.shows("@@ -3 +3 @@", "by reconciliation", "gone off coffee")
		s.send(esc)
		s.write("juju")
		s.called("undo 2")
		s.shows("nothing here to undo")
	})
}

func TestWhatIsNewIsMarkedForOneVisit(t *testing.T) {
	launch(t, Options{}, func(s *session) {
		s.gateway.past = somePast()
		s.connect()
		s.send(tab, tab, tab, tab)
		s.shows("Memory •1")
		s.send(shiftTab, shiftTab, left, tea.FocusMsg{})
		s.shows("+#3 MEMORY.md")
		s.send(tab)
		s.hides("•1")
		s.send(shiftTab)
		s.shows("▌ #3 MEMORY.md")
	})
}

func TestADocumentIsReadWhole(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.review()
		s.send(enter)
		s.shows("Facts", "┼")
		s.hides("a hint")
	})
}

func TestStoredConversationsAreFoundExportedAndResumed(t *testing.T) {
	dir := t.TempDir()
	converse(t, Options{Hello: api.Hello{World: api.World{WorkingDirectory: dir}}}, func(s *session) {
		s.gateway.past = somePast()
		s.receive(heard("1", "present words"))
		s.submit("/resume")
		s.write("d")
		s.shows("This one is open")
		s.submit("/Kyoto")
		s.shows("秋天的旅行", "settled on Kyoto")
		s.hides("Is the new Go out?")

		s.write("ee")
		for _, name := range []string{"conversation-2026-08-12-0930.md", "conversation-2026-08-12-0930-2.md"} {
			if content, err := os.ReadFile(filepath.Join(dir, name)); string(content) != "# trip" {
				s.Errorf("%s holds %q: %v", name, content, err)
			}
		}
		s.write("dn")
		s.called()
		s.write("dy")
		s.called("delete trip")

		s.send(enter)
		s.connect()
		s.hides("present words", "Conversations")
		if s.link.session != "trip" {
			s.Errorf("joined %q", s.link.session)
		}
	})
}

func TestEscLeavesTheConversationsForWhereTheyWereOpened(t *testing.T) {
	converse(t, Options{}, func(s *session) {
		s.review()
		s.write("c")
		s.send(esc)
		s.shows("Likes tea")
	})
}
