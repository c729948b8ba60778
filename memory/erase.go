package memory

import (
	"errors"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

// Erase removes edit.Old for good: from the document or list that the edit names,
// if it is still there, and from the history and the daily notes. It returns the phrase that it looked for.
func (s *Store) Erase(edit api.MemoryEdit) (phrase string, err error) {
	phrase = strings.TrimRight(bare(strings.TrimSpace(edit.Old)), ".。!！")
	if len(phrase) < 2 {
		return "", refuse(InvalidEdit, "that is too little to tell what to erase")
	}
	return phrase, s.during(func() error {
		if err := s.removeEntry(edit); err != nil {
			return err
		}
		pieces := []string{phrase}
		if lines := chomped(edit.Old); len(lines) > 1 {
			pieces = append(pieces, slices.DeleteFunc(lines, func(line string) bool { return bare(line) == "" })...)
		}
		holds := func(text string) bool {
			return slices.ContainsFunc(pieces, func(piece string) bool { return mentions(text, bare(piece)) })
		}
		return errors.Join(s.scrubHistory(holds), s.scrubNotes(func(text string) string { return without(text, holds) }))
	})
}

// removeEntry takes out the entry and any repeats of it.
func (s *Store) removeEntry(edit api.MemoryEdit) error {
	r := record{Origin: Origin{Author: api.ByUser}}
	if edit.List != "" {
		_, err := s.writeLists(r, func(lists []List) ([]List, error) {
			_ = replaceItem(lists, api.ListRequest{List: edit.List}, edit.Old) // it may have been removed already
			return lists, nil
		})
		return err
	}
	if edit.Document == "" {
		return nil
	}
	d, err := s.document(edit.Document)
	if err != nil {
		return err
	}
	_, err = s.write(d, r, func(text string) (_ string, err error) {
		for _, entry := range slices.Backward(entriesOf(text)) {
			if strings.EqualFold(bare(entry.Text), bare(edit.Old)) && err == nil {
				text, err = replaced(text, entry.Text, "", entry.Line)
			}
		}
		return text, err
	})
	return err
}

func without(text string, unwanted func(line string) bool) string {
	return joinLines(slices.DeleteFunc(splitLines(text), unwanted), text)
}

// scrubHistory rewrites the past as if such lines had never been there. Those that the user still keeps stay.
func (s *Store) scrubHistory(holds func(string) bool) error {
	unwanted := map[subject]map[string]bool{}
	var records []record
	for old := range s.history.steps {
		if unwanted[old.subject] == nil {
			unwanted[old.subject] = map[string]bool{}
			for _, line := range chomped(s.history.texts[old.subject]) {
				unwanted[old.subject][line] = false
			}
		}
		verdicts := unwanted[old.subject]
		erase := func(line string) bool {
			if _, known := verdicts[chomp(line)]; !known {
				verdicts[chomp(line)] = holds(line)
			}
			return verdicts[chomp(line)]
		}
		records = append(records, old.scrubbed(erase, holds))
	}
	return s.history.rewrite(append(records, record{Kind: erasedKind, ID: s.history.lastID, At: time.Now().UnixMilli()}))
}

// scrubbed also drops the words that led to an erased line, which say the same in other terms.
func (s step) scrubbed(erase, holds func(string) bool) record {
	if s.subject == (subject{}) {
		return s.record
	}
	scrubbed := newStep(s.record, without(s.before, erase), without(s.after, erase))
	removed, added := changedLines(s.before, s.after)
	if holds(s.Words) || slices.ContainsFunc(append(removed, added...), erase) {
		scrubbed.Words = ""
	}
	if removed, added = changedLines(scrubbed.before, scrubbed.after); len(removed)+len(added) == 0 && scrubbed.Words == "" {
		scrubbed.Kind, scrubbed.ID, scrubbed.Origin, scrubbed.Undoes = stateKind, 0, Origin{}, 0
	}
	return scrubbed.record
}
