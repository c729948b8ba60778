package intent

import (
	"slices"
	"strings"
)

// maxJoined is how many requests one breath may hold.
const maxJoined = 4

// clauses parts text wherever another request is named outright.
func clauses(text string) (found []string) {
	for len(found) < maxJoined-1 {
		left, right, ok := split(text)
		if !ok {
			break
		}
		found, text = append(found, left), right
	}
	return append(found, text)
}

func split(text string) (left, right string, ok bool) {
	var joints [][]int
	for _, p := range patterns("joint", text) {
		joints = append(joints, p.anywhere().FindAllStringIndex(text, -1)...)
	}
	slices.SortFunc(joints, slices.Compare)
	for _, joint := range joints {
		if left, right = bare(text[:joint[0]]), bare(text[joint[1]:]); left != "" && standsAlone(left, right, text) {
			return left, right, true
		}
	}
	return "", "", false
}

// standsAlone reports whether right is a request of its own, rather than more of left.
func standsAlone(left, right, whole string) bool {
	second, m := named(right)
	first, opening := named(left)
	if first == listShow && kindNamed(whole) == listAdd { // "shopping list, add limes"
		return false
	}
	if more := find("same list", right); more != nil && first.tool() == notesTool {
		bareList := first == listAdd && !opening.has("items") // "make a list and put pegs on it" is one request
		return !more.has("items") || items(more.get("items")) != nil && !bareList
	}
	switch {
	case second == "" || second == stop || second == again || second == clock && first == clock && !m.has("place"):
		return false
	case first == remind && second == remind: // "set an alarm and wake me at six"
		return saysWhen(left) || !saysWhen(right)
	case first == "":
		return kindNamed(whole) == "" && !leansOn(left, second, m, right)
	case first == startTask || first == followUp:
		// An objective may well say "and search for other uses" or "and remove it from the list".
		return slices.Contains([]kind{remind, clock, listShow, remember, startTask}, second) || second == search && m.has("web") || second == listAdd && sameAs(m.get("list")) != ""
	}
	return true
}

// leansOn reports a request that takes an argument from the words before it: "I have a call at two, remind me".
func leansOn(left string, action kind, m *match, text string) bool {
	switch action {
	case remind:
		return !holds("timer", text) && (holds("anaphor", text) || saysWhen(left))
	case startTask:
		return holds("leaning", m.get("text"))
	case listShow: // "eggs, shopping list"
		return strings.EqualFold(rewrite("list word", text), m.get("list"))
	case listAdd, listRemove, remember, search:
		return definite(m.get("text")+m.get("items")+m.get("direction")) == ""
	}
	return false
}

func saysWhen(text string) bool {
	return holds("clock", text) || holds("length", text) || holds("day", text) || holds("part of day", text) || holds("repeat", text)
}
