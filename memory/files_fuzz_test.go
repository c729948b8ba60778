package memory

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

const fuzzedDocument = "# Memory\r\n\r\n<!-- a note\r\n-->\r\n- Likes tea\r\n  with milk\r\n1. 喜欢猫\r\nProse <!-- aside -->"

func FuzzAnEditKeepsTheRestOfADocumentAndCanBeUndone(f *testing.F) {
	f.Add([]byte(fuzzedDocument), "", "Has a cat")
	f.Add([]byte(fuzzedDocument), "Likes tea", "- Likes coffee\nand cake")
	f.Add([]byte("\xff\xfe-\x00 \x00a\x00\n\x00"), "a", "")
	f.Fuzz(func(t *testing.T, content []byte, old, replacement string) {
		before, _, err := textfile.Decode("MEMORY.md", content)
		if err != nil {
			return
		}
		lines := textfile.Lines(before)
		for _, entry := range entriesOf(before) {
			if first, _, _ := strings.Cut(entry.Text, "\n"); !strings.HasPrefix(lines[entry.Line-1], first) {
				t.Errorf("%q is not on line %d", entry.Text, entry.Line)
			}
		}
		after, err := edited(before, api.MemoryEdit{Old: old, New: replacement})
		if err != nil {
			return
		}
		if !utf8.ValidString(after) || old == "" && !strings.HasPrefix(after, before) {
			t.Errorf("%q became %q", before, after)
		}
		var stored record
		_ = json.Unmarshal(newStep(record{}, before, after).line(), &stored)
		if replayed, err := stored.apply(before); err != nil || replayed != after {
			t.Errorf("the history has %q for %q (%v)", replayed, after, err)
		}
		if undone, ok := reverted(before, after, after); before != after && (!ok || undone != before) {
			t.Errorf("undoing %q gave %q, not %q", after, undone, before)
		}
	})
}

func FuzzListsThatOpenSurviveAWrite(f *testing.F) {
	f.Add([]byte(`{"version":1,"later":true,"owners":{"me":{"shop":{"name":"Shop","createdAt":1,"items":["milk",{"id":"i","text":"eggs"}]},"b":{}},"you":{}}}`))
	file := listFile{filepath.Join(f.TempDir(), "notes.json"), "me"}
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(file.path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		var want map[string]string
		err := file.update(func(lists []List) ([]List, error) {
			lists, _ = changedLists(lists, api.ListRequest{Action: "add", List: "Added", Items: []string{"one"}}, false)
			want = listTexts(lists)
			return lists, nil
		})
		if left, _ := os.ReadFile(file.path); err != nil {
			if !bytes.Equal(left, content) {
				t.Errorf("a refused file became %s", left)
			}
		} else if lists, err := file.read(); err != nil || !maps.Equal(listTexts(lists), want) {
			t.Errorf("want %q, got %q (%v)", want, listTexts(lists), err)
		}
	})
}

func FuzzADamagedHistoryKeepsWhatCameBefore(f *testing.F) {
	f.Add([]byte(`{"kind":"change","id":2,"file":"F","edits":[{"start":2,"end":900,"text":"x"}]}` + "\n" + `{"kind":"change","file":"F","edits":[{"start":0,"end":1}]}` + "\n{"))
	f.Fuzz(func(t *testing.T, tail []byte) {
		first := newStep(record{Kind: changeKind, ID: 1, subject: subject{File: "F"}}, "", "- 茶\n")
		h := NewHistory("", nil)
		h.reset()
		if err := h.take(slices.Concat([]byte(newHeader()), first.line(), tail)); err != nil {
			t.Fatal(err)
		}
		steps := slices.Collect(h.steps)
		for _, s := range steps {
			s.change()
		}
		if last := steps[len(steps)-1]; steps[0].after != first.after || last.after != h.texts[last.subject] {
			t.Errorf("it replays as %+v", steps)
		}
	})
}

func FuzzAKeyIsFoundWhateverSurroundsIt(f *testing.F) {
	f.Add("my key is", "我的密码")
	f.Fuzz(func(t *testing.T, before, after string) {
		if text := plain.Text(before) + " sk-9fK2mQ7xL4pZ8vB1nR6tY3wC5dH0jS " + plain.Text(after); !HasSecret(text) {
			t.Errorf("%q passes", text)
		}
	})
}
