package memory

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"qwenaudio/internal/api"
)

func (h home) list(author, action, name string, items ...string) api.ListResult {
	h.t.Helper()
	result, err := h.ChangeList(api.ListRequest{Action: action, List: name, Items: items}, Origin{Author: author})
	h.must(err)
	return result
}

func (h home) lists() map[string]string {
	h.t.Helper()
	lists, err := h.Lists()
	h.must(err)
	shown := map[string]string{}
	for _, list := range lists {
		shown[list.Name] = strings.Join(list.Texts(), ",")
	}
	return shown
}

func TestListsAreFoundLooselyButEmptiedOnlyByName(t *testing.T) {
	h := newHome(t, "")
	h.list(api.ByVoice, "add", "Shopping", "apple", "oat milk", "soy milk")
	same(t, h.list(api.ByVoice, "add", "my shopping list", "APPLE", " 牛奶 "), api.ListResult{Status: "ok", List: "Shopping", Added: []string{"牛奶"}, Duplicates: []string{"APPLE"}})
	same(t, h.list(api.ByVoice, "remove", "shop", "milk", "pineapple", "the apple"), api.ListResult{
		Status: "ambiguous", List: "Shopping", Removed: []string{"apple"}, NotFound: []string{"pineapple"},
		Ambiguous: []api.Ambiguity{{Text: "milk", Candidates: []string{"oat milk", "soy milk"}}},
	})
	same(t, h.list(api.ByVoice, "drop", "shop"), api.ListResult{Status: "not_found", Candidates: []string{"Shopping"}})
	h.list(api.ByUser, "add", "shop", "nails")
	h.list(api.ByVoice, "clear", "shopping")
	same(t, h.lists(), map[string]string{"Shopping": "", "shop": "nails"})
}

func TestAnyChangeToAListCanBeUndone(t *testing.T) {
	h := newHome(t, "")
	h.list(api.ByVoice, "add", "Books", "Emma")
	h.list(api.ByVoice, "add", "Books", "三体", "Ulysses")
	_, err := h.Edit(api.MemoryEdit{List: "books", Old: "Ulysses", New: "Dubliners"}, you)
	h.must(err)
	h.list(api.ByVoice, "drop", "Books")
	same(t, h.changes()[0].Removed, []string{"Emma", "三体", "Dubliners"})
	h.undo(4)
	h.undo(1)
	same(t, h.lists(), map[string]string{"Books": "三体,Dubliners"})
	h.undo(3)
	same(t, h.lists(), map[string]string{"Books": "三体,Ulysses"})
}

func TestNothingPastAListsLimitsIsCutSilently(t *testing.T) {
	h := newHome(t, "")
	var items []string
	for i := range maxItems - 1 {
		items = append(items, fmt.Sprint("item ", i))
	}
	h.list(api.ByUser, "add", "long", items...)
	same(t, h.list(api.ByUser, "add", "long", "fits", "does not"), api.ListResult{Status: "list_full", List: "long", Added: []string{"fits"}, NotAdded: []string{"does not"}})
	for i := range maxLists - 1 {
		h.list(api.ByUser, "add", fmt.Sprint("list ", i), "x")
	}
	same(t, h.list(api.ByUser, "add", "one more", "x").Status, "list_full")
	_, err := h.Edit(api.MemoryEdit{List: "list 1", New: strings.Repeat("长", 101)}, you)
	same(t, CodeOf(err), InvalidEdit)
}

func TestTheListsFileKeepsWhatWeDoNotKnow(t *testing.T) {
	h := newHome(t, "")
	h.put("frontend-notes.json", "\ufeff"+`{"version":1,"later":1,"owners":{"guest":{"x":2},
		"user_personal":{"todo":{"name":"Todo","colour":"red","items":["plain",{"id":"i","text":"rich","done":true}]}}}}`)
	h.list(api.ByUser, "add", "todo", "new")
	same(t, h.lists(), map[string]string{"Todo": "plain,rich,new"})
	same(t, len(h.changes()), 1)
	content := h.get("frontend-notes.json")
	for _, kept := range []string{`"later": 1`, `"x": 2`, `"colour": "red"`, `"done": true`} {
		if !strings.Contains(content, kept) || !json.Valid([]byte(content)) {
			t.Errorf("%s is lost from %s", kept, content)
		}
	}
}

func TestAListsFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	for _, content := range []string{`{"version":1,"owners":`, `{"version":2,"owners":{}}`, `null`, `{"version":1,"owners":{"user_personal":{"a":{"items":7}}}}`} {
		h := newHome(t, "")
		h.put("frontend-notes.json", content)
		_, err := h.Edit(api.MemoryEdit{List: "a", New: "b"}, you)
		if all, _ := h.Memory(); err == nil || all.Problem != err.Error() {
			t.Errorf("%s: got %v and %q", content, err, all.Problem)
		}
		h.expect("frontend-notes.json", content)
	}
}
