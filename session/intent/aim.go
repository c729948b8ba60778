package intent

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"qwenaudio/internal/api"
)

// A line of memory or a task is taken to be the one meant if it has this share of the keywords, or is this alike.
const enoughOverlap, enoughLikeness = 0.5, 0.5

// sameAs is the name that stands for all the names of a common list, or empty.
func sameAs(name string) string {
	for _, common := range []string{"shopping", "to-do"} {
		if holds(common, name) {
			return common
		}
	}
	return ""
}

// strange reports a list that is neither a common one nor the user's.
func (r Router) strange(list string) bool {
	return sameAs(list) == "" && !slices.Contains(r.Lists(), list)
}

// listMeant is the name of an existing list that the words mean, or else of a new one. It is empty if it must be asked for.
func (r Router) listMeant(m *match, of kind, text string) string {
	name, lists, voice := definite(rewrite("article", m.get("list"))), r.Lists(), wordingFor(text, r.Scene)
	switch {
	case m.has("groceries") || holds("going shopping", name):
		name = voice.Shopping
	case holds("to-do", name) && !isChinese(name):
		name = "to-do"
	case name != "" && !holds("no name", name):
	case of == listAdd && holds("new list", text):
		return ""
	case len(lists) > 0:
		return lists[0]
	case of == listAdd || of == listShow || of == listRemove:
		return voice.Shopping
	default:
		return ""
	}
	for _, same := range []func(string) bool{
		func(list string) bool { return strings.EqualFold(list, name) },
		func(list string) bool { return strings.EqualFold(rewrite("list word", list), name) },
		func(list string) bool {
			return sameAs(name) != "" && sameAs(rewrite("list word", list)) == sameAs(name)
		},
	} {
		if at := slices.IndexFunc(lists, same); at >= 0 {
			return lists[at]
		}
	}
	return name
}

// misheard is the existing list that differs by a letter from a name that none has, or empty.
func misheard(name string, lists []string) string {
	const shortest = 5 // "work" and "word", like "week 1" and "week 2", are not slips
	if slices.Contains(lists, name) || utf8.RuneCountInString(name) < shortest || strings.ContainsAny(name, "0123456789") {
		return ""
	}
	for _, list := range lists {
		if levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(rewrite("list word", list))) == 1 {
			return list
		}
	}
	return ""
}

// aim finds the things that a request is to delete or stop. Where that takes a guess, the words no longer name the action.
func (r Router) aim(ctx context.Context, q request) []request {
	switch {
	case q.kind == forget && q.Old != "":
		r.aimAtMemory(ctx, &q)
	case (q.kind == cancel || q.kind == unschedule) && q.WorkID == "":
		return r.aimAtTasks(q)
	case q.kind.tool() == notesTool && q.all:
		return r.aimAtLists(q)
	case q.kind.tool() == notesTool && q.grave() && r.strange(q.List):
		q.unfounded()
	case q.kind == status && q.WorkID == "":
		if task, found := r.workCalled(q.about); found {
			q.WorkID = strconv.Itoa(task.Number)
		}
	}
	return []request{q}
}

// aimAtLists gives a request for each list, to be read back. With none, that is said.
func (r Router) aimAtLists(q request) (aimed []request) {
	for _, q.List = range r.Lists() {
		q.named = false
		aimed = append(aimed, q)
	}
	if aimed == nil {
		return []request{r.newRequest(allLists, nil, "")}
	}
	return aimed
}

// unfounded is for a deletion of something that is not there, which the words may not have meant at all.
func (q *request) unfounded() { q.named = q.named && q.support >= toInsist }

// memoryLines are a document's entries, as they are written.
func memoryLines(document string) (lines []string) {
	for line := range strings.SplitSeq(document, "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r Router) aimAtMemory(ctx context.Context, q *request) {
	facts := memoryLines(r.Documents.Facts)
	lines := slices.Concat(facts, memoryLines(r.Documents.User))
	best, whole := bestOverlap(q.Old, lines)
	// "I don't like tea" has all the keywords of "I like tea".
	if same := slices.IndexFunc(lines, func(line string) bool { return strings.EqualFold(entry(line), entry(q.Old)) }); same >= 0 {
		best = same
	}
	if best < 0 && len(lines) > 0 {
		if model := r.Model(ctx); model != nil {
			if ranked, err := model.nearest(ctx, q.Old, lines); err == nil && ranked[0].likeness >= enoughLikeness {
				best = ranked[0].index
			}
		}
	}
	if best < 0 {
		q.unfounded()
		if len(keywords(q.Old)) == 0 || strings.Contains(r.Documents.Facts, q.Old) {
			q.Old = "" // these words would be cut out of some line
		}
		return
	}
	// A line that says much more than was asked about would take other facts with it.
	const mostOtherWords = 2
	q.named = q.named && whole == 1 && len(keywords(lines[best])) <= len(keywords(q.Old))+mostOtherWords
	if q.Old = lines[best]; best >= len(facts) {
		q.Document = api.UserDocument
	}
}

// bestOverlap is the index of the text with most of wanted's keywords, or -1, and how many texts have them all.
func bestOverlap(wanted string, texts []string) (best, whole int) {
	best, most := -1, 0.0
	for i, text := range texts {
		share := overlap(wanted, text)
		if share == 1 {
			whole++
		}
		if share >= enoughOverlap && share > most {
			best, most = i, share
		}
	}
	return best, whole
}

// workCalled is the task under way that these words fit best.
func (r Router) workCalled(about string) (task api.Task, found bool) {
	open := slices.DeleteFunc(r.Tasks(), func(task api.Task) bool { return !isWork(task) })
	if best, _ := bestOverlap(about, wordsOf(open)); best >= 0 {
		return open[best], true
	}
	return task, false
}

// numbered is the task or reminder that has the number in m, which may be nil.
func (r Router) numbered(m *match) (task api.Task, found bool) {
	if m != nil {
		for _, task := range r.Tasks() {
			if float64(task.Number) == number(m.get("number")) {
				return task, true
			}
		}
	}
	return task, false
}

func wordsOf(tasks []api.Task) (texts []string) {
	for _, task := range tasks {
		texts = append(texts, task.Objective+" "+task.Words)
	}
	return texts
}

func (r Router) aimAtTasks(q request) (aimed []request) {
	open := slices.DeleteFunc(r.Tasks(), func(task api.Task) bool { return isWork(task) == (q.kind == unschedule) })
	texts := wordsOf(open)
	at := func(task api.Task, named bool) request {
		aimed := q
		aimed.WorkID, aimed.about, aimed.named = strconv.Itoa(task.Number), task.Objective, q.named && named
		return aimed
	}
	switch best, whole := bestOverlap(q.about, texts); {
	case len(open) == 0:
		if q.about != "" {
			q.unfounded()
		}
		// The tool would fall back on the latest task, which is not a reminder; these words find nothing.
		if q.kind == unschedule {
			q.WorkID = "reminder"
		}
		return []request{q}
	case q.all:
		for i, task := range open {
			if q.about == "" || overlap(q.about, texts[i]) == 1 {
				aimed = append(aimed, at(task, false))
			}
		}
		if aimed != nil {
			return aimed
		}
	case best >= 0:
		return []request{at(open[best], whole == 1)}
	}
	return []request{at(open[0], len(open) == 1 && q.about == "")}
}
