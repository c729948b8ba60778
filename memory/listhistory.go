package memory

import (
	"maps"
	"slices"
	"time"

	"qwenaudio/internal/api"
)

// listSubject with no name stands for the file, and tells that its lists have been seen before.
func (s *Store) listSubject(name string) subject {
	return subject{File: s.file(s.lists.path) + "#" + s.lists.owner, List: name}
}

// writeLists changes one list and records it. The caller is in during.
func (s *Store) writeLists(r record, change func([]List) ([]List, error)) (made api.MemoryChange, err error) {
	var after []List
	err = s.lists.update(func(lists []List) (_ []List, err error) {
		if err := s.noticeLists(lists); err != nil {
			return nil, err
		}
		room := max(len(lists), maxLists)
		if after, err = change(lists); len(after) > room || slices.ContainsFunc(after, s.overgrown) {
			return nil, errListsFull
		}
		return after, err
	})
	if err != nil {
		return made, err
	}
	for of, text := range s.listChanges(after) {
		r.subject = of
		if made, err = s.recorded(r, text); err != nil {
			break
		}
	}
	return made, err
}

func (s *Store) overgrown(list List) bool {
	return len(list.Items) > max(maxItems, len(itemsIn(chomped(s.history.texts[s.listSubject(list.Name)]))))
}

// listChanges holds the new text of each list that the history has wrong; empty for one that has gone.
func (s *Store) listChanges(lists []List) map[subject]string {
	texts := map[subject]string{}
	for of := range s.history.texts {
		if of.List != "" && s.owns(of) {
			texts[of] = ""
		}
	}
	for _, list := range lists {
		texts[s.listSubject(list.Name)] = list.text()
	}
	maps.DeleteFunc(texts, func(of subject, text string) bool { return s.history.texts[of] == text })
	return texts
}

func (s *Store) noticeLists(lists []List) error {
	r := record{At: time.Now().UnixMilli()}
	if _, seen := s.history.texts[s.listSubject("")]; seen {
		r.Author = api.ByUser
	}
	changes := s.listChanges(lists)
	changes[s.listSubject("")] = ""
	for of, text := range changes {
		r.subject = of
		if _, err := s.history.note(r, text); err != nil {
			return err
		}
	}
	return nil
}
