package memory

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

// Memory is the documents and lists as they are now. A file that cannot be read has a Problem.
func (s *Store) Memory() (memory api.Memory, err error) {
	err = s.during(func() error {
		fresh := s.unseenLines()
		for _, d := range s.documents {
			memory.Documents = append(memory.Documents, d.show(fresh[d.name]))
		}
		lists, err := s.Lists()
		if err != nil {
			memory.Problem = err.Error()
		}
		memory.Lists = []api.List{}
		for _, list := range lists {
			memory.Lists = append(memory.Lists, api.List{Name: list.Name, Items: list.Texts(), Limit: maxItems})
		}
		return nil
	})
	return memory, err
}

func (d document) show(fresh map[string]bool) api.Document {
	text, err := textfile.Read(d.path)
	shown := api.Document{Name: d.name, Path: d.path, Content: textfile.Unix(text), Entries: entriesOf(text), Used: size(text), Limit: d.limit}
	if err != nil {
		shown.Problem = err.Error()
	} else if shown.Used > d.limit {
		shown.Problem = fmt.Sprintf("%s is over its limit, so its end may not reach the model: shorten it, or review a tidy-up", filepath.Base(d.path))
	}
	for i, entry := range shown.Entries {
		shown.Entries[i].New = slices.ContainsFunc(chomped(entry.Text), func(line string) bool { return fresh[bare(line)] })
	}
	return shown
}

// unseenLines are those added since the last look, by document.
func (s *Store) unseenLines() map[string]map[string]bool {
	fresh := map[string]map[string]bool{api.UserDocument: {}, api.MemoryDocument: {}, api.AssistantDocument: {}}
	seen := s.history.last(seenKind).ID
	for step := range s.history.steps {
		if step.Kind == changeKind && step.ID > seen && step.Document != "" && s.owns(step.subject) {
			_, added := changedLines(step.before, step.after)
			for _, line := range added {
				fresh[step.Document][bare(withoutComments(line))] = true
			}
		}
	}
	return fresh
}

// Changes is the history, newest first.
func (s *Store) Changes() (changes []api.MemoryChange, err error) {
	changes = []api.MemoryChange{}
	err = s.during(func() error {
		seen, undone := s.history.last(seenKind).ID, s.undone()
		for step := range s.history.steps {
			if step.Kind == changeKind && s.owns(step.subject) {
				change := step.change()
				change.New, change.Undone = step.ID > seen, undone[step.ID]
				changes = append(changes, change)
			}
		}
		return nil
	})
	slices.Reverse(changes)
	return changes, err
}

// undone holds the changes whose undoing still stands.
func (s *Store) undone() map[int]bool {
	undone := map[int]bool{}
	for _, r := range slices.Backward(s.history.records) {
		if r.Undoes != 0 && !undone[r.ID] {
			undone[r.Undoes] = true
		}
	}
	return undone
}

// See notes that the user has looked, so that nothing so far is new.
func (s *Store) See() error {
	return s.history.during(func() error {
		if s.history.last(seenKind).ID == s.history.lastID {
			return nil
		}
		return s.history.add(record{Kind: seenKind, ID: s.history.lastID, At: time.Now().UnixMilli()})
	})
}

// Undo takes back one change and keeps the later ones. That is a change too, which can be undone in turn.
func (s *Store) Undo(id int) (change api.MemoryChange, err error) {
	err = s.during(func() (err error) {
		if s.undone()[id] {
			return refuse(Stale, "change %d has been undone already", id)
		}
		for step := range s.history.steps {
			if step.Kind == changeKind && step.ID == id && s.owns(step.subject) {
				change, err = s.undo(step)
				return err
			}
		}
		return refuse(NotFound, "there is no change %d", id)
	})
	return change, err
}

func (s *Store) undo(done step) (api.MemoryChange, error) {
	r := record{Origin: Origin{Author: api.ByUser}, Undoes: done.ID}
	revert := func(now string) (string, error) {
		if text, ok := reverted(done.before, done.after, now); ok {
			return text, nil
		}
		return "", refuse(Stale, "what change %d wrote has been changed since: undo the later change first, or edit the entry", done.ID)
	}
	if done.List != "" {
		return s.writeLists(r, func(lists []List) ([]List, error) {
			at := listNamed(lists, done.List)
			if at < 0 {
				lists, at = append(lists, List{Name: done.List}), len(lists)
			}
			text, err := revert(s.history.texts[s.listSubject(lists[at].Name)])
			if strings.TrimSpace(text) == "" {
				return slices.Delete(lists, at, at+1), err
			}
			lists[at].setTexts(itemsIn(chomped(text)))
			return lists, err
		})
	}
	d, err := s.document(done.Document)
	if err != nil {
		return api.MemoryChange{}, err
	}
	return s.write(d, r, revert)
}

// Substance is as much of a document as a model is given, and its revision.
func (s *Store) Substance(name string) (content, revision string, err error) {
	d, err := s.document(name)
	if err != nil {
		return "", "", err
	}
	text, err := textfile.Read(d.path)
	return plain.Clip(substance(plain.Text(textfile.Unix(text))), d.limit), Revision(text), err
}
