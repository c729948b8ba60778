package memory

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"qwenaudio/internal/textfile"
)

// A hunk replaces lines, from the one at index at. Its lines have no ends.
type hunk struct {
	at             int
	removed, added []string
}

// hunks compares whole lines, however they end.
func hunks(before, after string) (all []hunk) {
	before, after = textfile.Unix(before), textfile.Unix(after)
	at, from := 0, 0
	for _, edit := range lineEdits(before, after) {
		at, from = at+strings.Count(before[from:edit.Start], "\n"), edit.Start
		all = append(all, hunk{at, chomped(before[edit.Start:edit.End]), chomped(edit.New)})
	}
	return all
}

// lineEdits leaves the lines that both texts begin and end with out of the comparison, since most changes touch one line.
func lineEdits(before, after string) []udiff.Edit {
	head, tail, shorter := 0, 0, min(len(before), len(after))
	for at := 0; at < shorter && before[at] == after[at]; at++ {
		if before[at] == '\n' {
			head = at + 1
		}
	}
	for n := 1; n <= shorter-head && before[len(before)-n] == after[len(after)-n]; n++ {
		if before[len(before)-n] == '\n' {
			tail = n - 1
		}
	}
	edits := udiff.Lines(before[head:len(before)-tail], after[head:len(after)-tail])
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+head, edits[i].End+head
	}
	return edits
}

func chomped(text string) []string {
	lines := textfile.Lines(text)
	for i, line := range lines {
		lines[i] = textfile.Chomp(line)
	}
	return lines
}

// changedLines leaves out the blank ones.
func changedLines(before, after string) (removed, added []string) {
	for _, h := range hunks(before, after) {
		removed, added = append(removed, h.removed...), append(added, h.added...)
	}
	blank := func(line string) bool { return strings.TrimSpace(line) == "" }
	return slices.DeleteFunc(removed, blank), slices.DeleteFunc(added, blank)
}

// Diff is a unified diff of a file's text.
func Diff(name, before, after string) string {
	before = textfile.Unix(before)
	diff, _ := udiff.ToUnified(name, name, before, lineEdits(before, textfile.Unix(after)), udiff.DefaultContextLines) // the edits are of this text
	return diff
}

// reverted takes the change from before to after out of now, which may have changed further.
// It fails if later changes have replaced what that one wrote.
func reverted(before, after, now string) (string, bool) {
	if now == after {
		return before, true
	}
	lines := textfile.Lines(now)
	places := placesOf(after, now)
	for _, h := range slices.Backward(hunks(after, before)) {
		left := slices.DeleteFunc(slices.Clone(places[h.at:h.at+len(h.removed)]), func(p place) bool { return p.gone })
		if len(h.added) > 0 && len(left) < len(h.removed) {
			return "", false
		}
		for _, p := range slices.Backward(left) {
			// A blank line may by now set off something else.
			if bare(lines[p.index]) != "" || len(left) == len(h.removed) && nothingBetween(places, h) {
				lines = slices.Delete(lines, p.index, p.index+1)
			}
		}
		lines = slices.Insert(lines, places[h.at].index, h.added...)
	}
	text := textfile.Join(lines, now)
	return text, text != now
}

// nothingBetween reports that no line was since put among the hunk's, or right after them.
func nothingBetween(places []place, h hunk) bool {
	return places[h.at+len(h.removed)].index-places[h.at].index == len(h.removed)
}

// A place is where a line of an older text is now, or where it would be.
type place struct {
	index int
	gone  bool
}

// placesOf has a place for each line of older, and one for its end.
func placesOf(older, now string) (places []place) {
	index := 0
	keepUpTo := func(line int) {
		for ; len(places) < line; index++ {
			places = append(places, place{index, false})
		}
	}
	for _, h := range hunks(older, now) {
		keepUpTo(h.at)
		for range h.removed {
			places = append(places, place{index, true})
		}
		index += len(h.added)
	}
	keepUpTo(len(textfile.Lines(older)) + 1)
	return places
}
