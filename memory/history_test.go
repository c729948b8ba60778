package memory

import (
	"context"
	"strings"
	"testing"
	"time"

	"qwenaudio/internal/api"
)

func TestTheHistoryTellsWhoChangedWhatAndWhatIsNew(t *testing.T) {
	h := newHome(t, "- Old\n")
	var told []string
	h.Store = NewStore(NewHistory(h.dir, func(c api.MemoryChange, turn string) { told = append(told, c.Author+" "+turn) }), settingsIn(h.dir))
	_, err := h.Edit(api.MemoryEdit{New: "Likes tea"}, Origin{api.ByVoice, "I like tea", "t1"})
	h.must(err)
	h.must(h.See())
	h.put("MEMORY.md", "- Old\n- Likes tea\n- By hand\n")

	changes := h.changes()
	changes[0].At, changes[1].At, changes[0].Diff = 0, 0, ""
	same(t, changes, []api.MemoryChange{
		{ID: 2, Document: "memory", Author: "you", Added: []string{"- By hand"}, New: true},
		{ID: 1, Document: "memory", Author: "voice", Words: "I like tea", Added: []string{"- Likes tea"},
			Diff: "--- MEMORY.md\n+++ MEMORY.md\n@@ -1 +1,2 @@\n - Old\n+- Likes tea\n"},
	})
	all, err := h.Memory()
	h.must(err)
	same(t, all.Documents[1].Entries, []api.Entry{{Text: "- Old", Line: 1}, {Text: "- Likes tea", Line: 2}, {Text: "- By hand", Line: 3, New: true}})

	_, err = storeIn(h.dir).Edit(api.MemoryEdit{New: "From another process"}, you)
	h.must(err)
	h.must(h.Notice())
	same(t, told, []string{"voice t1", "you ", "you "})
}

func TestUndoKeepsLaterChanges(t *testing.T) {
	h := newHome(t, "# MEMORY\n")
	first, second := h.edit("", "Lives in Paris"), h.edit("", "Has a cat")
	moved := h.edit("Paris", "Rome")
	h.put("MEMORY.md", "# MEMORY\r\n\r\n- Lives in Rome\r\n- Has a cat\r\n- By hand")

	h.undo(second.ID)
	h.expect("MEMORY.md", "# MEMORY\r\n\r\n- Lives in Rome\r\n- By hand")
	for _, id := range []int{first.ID, second.ID} {
		_, err := h.Undo(id)
		same(t, CodeOf(err), Stale)
	}
	h.undo(moved.ID)
	undoing := h.undo(first.ID)
	h.expect("MEMORY.md", "# MEMORY\r\n\r\n- By hand")
	h.undo(undoing.ID)
	h.expect("MEMORY.md", "# MEMORY\r\n\r\n- Lives in Paris\r\n- By hand")
	changes := h.changes()
	same(t, []bool{changes[len(changes)-1].Undone, changes[len(changes)-2].Undone}, []bool{false, true})
}

func TestAFileThatAnotherProgramWipedCanBeBroughtBack(t *testing.T) {
	h := newHome(t, "- a\n- b\n")
	h.must(h.Notice())
	h.put("MEMORY.md", "")
	h.undo(h.changes()[0].ID)
	h.expect("MEMORY.md", "- a\n- b\n")
}

func TestATornHistoryGoesOnAndANewerOneIsRefused(t *testing.T) {
	h := newHome(t, "")
	first := h.edit("", "a")
	h.put("memory-history.jsonl", h.get("memory-history.jsonl")+`{"kind":"chan`)
	h.edit("", "b")
	h.Store = storeIn(h.dir)
	h.undo(first.ID)
	h.expect("MEMORY.md", "- b\n")

	h.put("memory-history.jsonl", `{"version":2}`+"\n")
	if _, err := h.Edit(api.MemoryEdit{New: "c"}, you); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("got %v", err)
	}
	h.expect("MEMORY.md", "- b\n")
}

func TestErasingLeavesNoTraceAndKeepsTheRest(t *testing.T) {
	h := newHome(t, "# MEMORY\n")
	watcher := storeIn(h.dir)
	cat := h.edit("", "Has a cat")
	_, err := h.Edit(api.MemoryEdit{New: "Sees Dr Quill"}, Origin{api.ByVoice, "I go to see Quill on Mondays", "t1"})
	h.must(err)
	h.edit("", "Sees Dr Quillfeather")
	h.must(h.NoteSummary(time.Date(2027, 1, 2, 9, 5, 0, 0, time.UTC), "c1", "The user sees dr quill.\nThe door code is 4821.\nA trip was planned.", nil))
	h.must(watcher.Notice())

	var unindexed []string
	h.must(h.Erase(api.MemoryEdit{Document: "memory", Old: "- Sees Dr Quill"}, func(text string) error {
		unindexed = append(unindexed, text)
		return nil
	}))
	same(t, unindexed, []string{"Sees Dr Quill", "I go to see Quill on Mondays"})
	h.expect("memory/2027-01-02.md", "# 2027-01-02\n\n## 09:05 · c1\n\n> A trip was planned.\n")
	h.Store = watcher
	same(t, len(h.changes()), 2)
	h.undo(cat.ID)
	h.expect("MEMORY.md", "# MEMORY\n\n- Sees Dr Quillfeather\n")
	for _, trace := range []string{`Quill\n`, "Quill\n", "Mondays", "4821"} {
		h.expectNowhere(trace)
	}
}

func TestATidyUpIsOnlyAProposalUntilItIsAccepted(t *testing.T) {
	const before = "<!-- mine -->\r\n- Tea\r\n\r\n\r\n- tea\r\n-\r\n- Has got a cat, which is black\r\n## Work\r\n- Tea\r\n"
	h := newHome(t, before)
	model := answering(`{"changes":[{"edits":[{"old_text":"- Has got a cat, which is black","new_text":"Has a black cat"},{"old_text":"never there","new_text":""}]}]}`)
	tidying, err := h.ProposeTidying(context.Background(), "memory", model)
	h.must(err)
	h.expect("MEMORY.md", before)

	late := h.edit("", "Late")
	_, err = h.AcceptTidying(tidying)
	same(t, CodeOf(err), Stale)
	h.undo(late.ID)
	_, err = h.AcceptTidying(tidying)
	h.must(err)
	h.expect("MEMORY.md", "<!-- mine -->\r\n- Tea\r\n\r\n- Has a black cat\r\n## Work\r\n- Tea\r\n")
	_, err = h.ProposeTidying(context.Background(), "memory", nil)
	same(t, CodeOf(err), NotFound)
}

func TestLegacyMemoryIsSplitOnce(t *testing.T) {
	h := newHome(t, "# MEMORY\n")
	h.put("frontend-memory.json", `{"users":{"other":{"a":{"value":"Not ours"}},"user_personal":{"z":{"scope":"facts","value":" Rides\na bike"},
		"y":{"scope":"rules","value":"叫我老大"},"x":{"value":"密码是 abc123"},"w":{"value":"Has a cat"}}}}`)
	secrets, err := h.Migrate()
	h.must(err)
	same(t, secrets, 1)
	h.expect("USER.md", legacyUserHeading+"\n\n- 叫我老大\n")
	h.expect("MEMORY.md", "# MEMORY\n\n"+legacyFactsHeading+"\n\n- Rides a bike\n- Has a cat\n")

	h.put("MEMORY.md", "")
	_, err = h.Migrate()
	h.must(err)
	h.expect("MEMORY.md", "")
}
