package memory

import (
	"slices"
	"strings"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

// The Node edition's limits. It would silently cut whatever is past them.
const (
	maxLists      = 20
	maxItems      = 100
	maxNameLength = 30
	maxItemLength = 100
	maxCandidates = 10
)

// ListLimits words them.
const ListLimits = "there is room for 20 lists of 100 items"

// Values of api.ListResult.Status.
const (
	ListOK        = "ok"
	ListNotFound  = "not_found"
	ListAmbiguous = "ambiguous"
	ListFull      = "list_full"
)

// Lists are the named lists, oldest first.
func (s *Store) Lists() ([]List, error) { return s.lists.read() }

// FindList is the index of the list that name means, or else -1 and a result with the candidates.
func FindList(names []string, name string) (int, api.ListResult) {
	found := matching(names, plain.Line(name))
	switch len(found) {
	case 0:
		return -1, api.ListResult{Status: ListNotFound, Candidates: candidates(names)}
	case 1:
		return slices.Index(names, found[0]), api.ListResult{Status: ListOK, List: found[0]}
	}
	return -1, api.ListResult{Status: ListAmbiguous, Candidates: candidates(found)}
}

// matching is the text that is wanted, in any case, or else all that hold it or that it mentions.
func matching(texts []string, wanted string) []string {
	if at := indexFold(texts, wanted); at >= 0 {
		return texts[at : at+1]
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return wanted == "" || !strings.Contains(strings.ToLower(text), strings.ToLower(wanted)) && !mentions(wanted, text)
	})
}

func indexFold(texts []string, wanted string) int {
	return slices.IndexFunc(texts, func(text string) bool { return strings.EqualFold(text, wanted) })
}

func candidates(texts []string) []string { return texts[:min(len(texts), maxCandidates)] }

// Names are those of the lists.
func Names(lists []List) (names []string) {
	for _, list := range lists {
		names = append(names, list.Name)
	}
	return names
}

func listNamed(lists []List, name string) int { return indexFold(Names(lists), plain.Line(name)) }

// ChangeList adds to, removes from, clears or drops a list. The last two need its exact name.
func (s *Store) ChangeList(request api.ListRequest, by Origin) (result api.ListResult, err error) {
	request.List, request.Items = plain.Line(request.List), cleanItems(request.Items)
	if err := checkListRequest(request); err != nil {
		return result, err
	}
	r := newRecord(by)
	err = s.during(func() error {
		_, err := s.writeLists(r, func(lists []List) ([]List, error) {
			lists, result = changedLists(lists, request, by.Author == api.ByVoice)
			return lists, nil
		})
		return err
	})
	return result, err
}

func cleanItems(items []string) (cleaned []string) {
	for _, item := range items {
		if item = plain.Line(item); item != "" {
			cleaned = append(cleaned, item)
		}
	}
	return cleaned
}

func checkListRequest(request api.ListRequest) error {
	switch needsItems := request.Action == "add" || request.Action == "remove"; {
	case !needsItems && request.Action != "clear" && request.Action != "drop":
		return refuse(InvalidEdit, "the action must be add, remove, clear or drop")
	case request.List == "":
		return refuse(InvalidEdit, "the list needs a name")
	case needsItems && len(request.Items) == 0:
		return refuse(InvalidEdit, "there is no item to %s", request.Action)
	case len(request.Items) > maxItems:
		return refuse(InvalidEdit, "a list holds %d items at most", maxItems)
	case request.Action != "add":
		return nil
	case utf8.RuneCountInString(request.List) > maxNameLength:
		return refuse(InvalidEdit, "a list's name may have %d characters at most", maxNameLength)
	}
	for _, item := range request.Items {
		if utf8.RuneCountInString(item) > maxItemLength {
			return refuse(InvalidEdit, "an item may have %d characters at most: shorten it, or split it", maxItemLength)
		}
		if HasSecret(request.List + ": " + item) {
			return errSecret
		}
	}
	return nil
}

// changedLists lets a name that was spoken, and so is seldom exact, add to the one list that is like it.
func changedLists(lists []List, request api.ListRequest, spoken bool) ([]List, api.ListResult) {
	at, result := FindList(Names(lists), request.List)
	exact := listNamed(lists, request.List) >= 0
	if request.Action == "add" && !exact && (!spoken || result.Status == ListNotFound) {
		if len(lists) >= maxLists {
			return lists, api.ListResult{Status: ListFull, List: request.List, Candidates: Names(lists), NotAdded: request.Items}
		}
		lists, at, result = append(lists, List{Name: request.List}), len(lists), api.ListResult{Status: ListOK, List: request.List}
	}
	switch {
	case at < 0:
	case request.Action == "add":
		lists[at].add(request.Items, &result)
	case request.Action == "remove":
		lists[at].remove(request.Items, &result)
	case !exact:
		result = api.ListResult{Status: ListNotFound, Candidates: []string{result.List}}
	case request.Action == "clear":
		result.Removed, lists[at].Items = lists[at].Texts(), nil
	default:
		result.Removed = lists[at].Texts()
		lists = slices.Delete(lists, at, at+1)
	}
	return lists, result
}

func (l *List) add(items []string, result *api.ListResult) {
	for _, item := range items {
		switch {
		case indexFold(l.Texts(), item) >= 0:
			result.Duplicates = append(result.Duplicates, item)
		case len(l.Items) >= maxItems:
			result.Status, result.NotAdded = ListFull, append(result.NotAdded, item)
		default:
			l.Items, result.Added = append(l.Items, newItem(item)), append(result.Added, item)
		}
	}
}

func (l *List) remove(items []string, result *api.ListResult) {
	for _, item := range items {
		switch found := matching(l.Texts(), item); len(found) {
		case 0:
			result.NotFound = append(result.NotFound, item)
		case 1:
			l.Items = slices.DeleteFunc(l.Items, func(item Item) bool { return item.Text == found[0] })
			result.Removed = append(result.Removed, found[0])
		default:
			result.Ambiguous = append(result.Ambiguous, api.Ambiguity{Text: item, Candidates: candidates(found)})
		}
	}
	if len(result.Ambiguous) > 0 {
		result.Status = ListAmbiguous
	} else if len(result.Removed) == 0 {
		result.Status = ListNotFound
	}
}

// editList is Edit for a list, whose name and old item are exact.
func (s *Store) editList(edit api.MemoryEdit, by Origin) (change api.MemoryChange, err error) {
	request := api.ListRequest{Action: "add", List: plain.Line(edit.List), Items: cleanItems([]string{edit.New})}
	if edit.Old == "" || len(request.Items) > 0 {
		if err := checkListRequest(request); err != nil {
			return change, err
		}
	}
	r := newRecord(by)
	err = s.during(func() (err error) {
		change, err = s.writeLists(r, func(lists []List) ([]List, error) {
			if edit.Old != "" {
				return lists, replaceItem(lists, request, plain.Line(edit.Old))
			}
			lists, result := changedLists(lists, request, false)
			if result.Status == ListFull {
				return nil, errListsFull
			}
			return lists, nil
		})
		return err
	})
	return change, err
}

var errListsFull = &refusal{InvalidEdit, ListLimits + ": remove something first"}

func replaceItem(lists []List, request api.ListRequest, old string) error {
	if at := listNamed(lists, request.List); at >= 0 {
		texts := lists[at].Texts()
		if item := indexFold(texts, old); item >= 0 {
			if twin := indexFold(texts, strings.Join(request.Items, "")); twin >= 0 && twin != item {
				request.Items = nil
			}
			lists[at].setTexts(slices.Replace(texts, item, item+1, request.Items...))
			return nil
		}
	}
	return refuse(NotFound, "%q is not on the list %q", old, request.List)
}
