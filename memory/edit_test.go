package memory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	for name, c := range map[string]struct{ before, old, replacement, after string }{
		"repeats, blanks and comments": {"# M\n\n\n- a\n- a\n-\n<!-- c -->\n- tea  \n", "tea", "$& $1", "# M\n\n\n- a\n- a\n-\n<!-- c -->\n- $& $1  \n"},
		"BOM and CRLF":                 {"\ufeff# M\r\n", "", "tea\n茶", "\ufeff# M\r\n\r\n- tea\r\n- 茶\r\n"},
		"mixed line ends":              {"- a\r\n- b\n- c\r\n", "- b", "", "- a\r\n- c\r\n"},
		"no last line end":             {"- a", "", "b", "- a\n- b"},
		"UTF-16":                       {utf16(unicode.LittleEndian, "- 猫\r\n"), "", "🐕", utf16(unicode.LittleEndian, "- 猫\r\n- 🐕\r\n")},
		"UTF-16, big end first":        {utf16(unicode.BigEndian, "- 猫\n"), "猫", "狗", utf16(unicode.BigEndian, "- 狗\n")},
		"an example in a comment":      {"<!-- - Call me Al -->\n- Call me Al\n", "Call me Al", "Call me Bo", "<!-- - Call me Al -->\n- Call me Bo\n"},
		"the bullet stays":             {"  * a\n", "  * a", "b", "  * b\n"},
		"the bullet is not doubled":    {"* tea\n", "tea", "- coffee", "* coffee\n"},
		"a whole line among parts":     {"- tea\n- tea cakes\n", "- tea", "", "- tea cakes\n"},
		"a no-break space":             {"-\u00a0tea\n", "tea", "", ""},
		"part of a line":               {"- tea and cakes\n", "and cakes", "", "- tea \n"},
		"lines quoted from the prompt": {"- a\r\n\r\n- b\r\n- c\r\n", "- a\n- b", "- ab", "- ab\r\n- c\r\n"},
		"an entry that is there":       {"- Tea\n", "", "tea", "- Tea\n"},
		"control characters":           {"", "", "a\x1b[2J\x00b", "- a[2Jb\n"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, c.before)
			h.edit(c.old, c.replacement)
			h.expect("MEMORY.md", c.after)
		})
	}
}

func TestARefusedEditLeavesTheFileAlone(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		edit   api.MemoryEdit
		want   string
	}{
		"missing":          {"- a\n", api.MemoryEdit{Old: "b"}, "is not in"},
		"twice":            {"- tea\n- tea\n", api.MemoryEdit{Old: "tea"}, "2 times"},
		"empty":            {"- a\n", api.MemoryEdit{New: " "}, "nothing to add"},
		"open comment":     {"- a\n", api.MemoryEdit{New: "<!-- b"}, "does not close"},
		"full":             {strings.Repeat("猫", 7999), api.MemoryEdit{New: "b"}, "memory tidy"},
		"secret in halves": {"- The wifi password is in the drawer\n", api.MemoryEdit{Old: "in the drawer", New: "hunter2"}, "never stored"},
		"GBK":              {"- \xc3\xa8\xd3\xc3\xbb\xa7\n", api.MemoryEdit{New: "b"}, "save it as UTF-8"},
		"UTF-16, no BOM":   {"-\x00 \x00a\x00", api.MemoryEdit{New: "b"}, "save it as UTF-8"},
		"huge":             {strings.Repeat("a", textfile.MaxBytes+1), api.MemoryEdit{New: "b"}, "over the limit"},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t, c.before)
			if _, err := h.Edit(c.edit, you); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
			h.expect("MEMORY.md", c.before)
			same(t, len(h.changes()), 0)
		})
	}
}

func TestALinePicksAmongRepeatsAndAFileOverItsLimitCanShrink(t *testing.T) {
	long := strings.Repeat("x", 9000) + "\n"
	h := newHome(t, "- a\n- b\n- a\n"+long)
	_, err := h.Edit(api.MemoryEdit{Old: "- a", Line: 3}, you)
	h.must(err)
	h.expect("MEMORY.md", "- a\n- b\n"+long)
}

func TestOnlyTheUserWritesTheAssistantsDocument(t *testing.T) {
	h := newHome(t, "")
	edit := api.MemoryEdit{Document: "assistant", New: "Be dry"}
	_, err := h.Edit(edit, Origin{Author: api.ByVoice})
	same(t, CodeOf(err), InvalidDocument)
	_, err = h.Edit(edit, you)
	h.must(err)
	h.expect("ASSISTANT.md", "- Be dry\n")
}

func TestASymlinkStaysOne(t *testing.T) {
	h := newHome(t, "- a\n")
	h.must(os.Rename(h.path("MEMORY.md"), h.path("real.md")))
	h.must(os.Symlink("real.md", h.path("MEMORY.md")))
	h.edit("", "b")
	h.expect("real.md", "- a\n- b\n")
	if _, err := os.Readlink(h.path("MEMORY.md")); err != nil {
		t.Error(err)
	}
}

func TestAnEditAndItsUndoRestoreTheBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	line := func() string {
		return pick("", "", "  ", "-", "- same", "## 家人", "<!-- - same -->", "  more", fmt.Sprintf("* 猫 %d 🐈", random.IntN(99)), fmt.Sprintf("- fact %d\t", random.IntN(99)))
	}
	undone := 0
	for range 150 {
		ends := strings.Split(pick("\n", "\r\n", "\r", "\n \r\n"), " ")
		var lines []string
		for range random.IntN(12) {
			lines = append(lines, line(), pick(ends...))
		}
		text := strings.Join(append(lines, pick("", "- open")), "")
		h := newHome(t, pick(text, "\ufeff"+text, utf16(unicode.LittleEndian, text), utf16(unicode.BigEndian, text)))
		var states []string
		var changes []int
		for range 1 + random.IntN(3) {
			before := h.get("MEMORY.md")
			edit := api.MemoryEdit{Old: pick("", line(), pick(append(lines, "- open")...)), New: pick("", line(), line()+"\n"+line()), Line: random.IntN(12)}
			if change, err := h.Edit(edit, you); change.ID != 0 {
				states, changes = append(states, before), append(changes, change.ID)
			} else if h.expect("MEMORY.md", before); err != nil && CodeOf(err) == "" {
				t.Fatal(err)
			}
		}
		h.Store = storeIn(h.dir) // as another process would
		for i := len(changes) - 1; i >= 0; i, undone = i-1, undone+1 {
			h.undo(changes[i])
			h.expect("MEMORY.md", states[i])
		}
	}
	if undone < 100 {
		t.Errorf("only %d edits were tried", undone)
	}
}
