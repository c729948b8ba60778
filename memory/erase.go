package memory

import (
	"errors"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

// Erase removes edit.Old for good: from the document or list that the edit names, if it is still there, and from
// the history and the daily notes. Then it calls unindex with that text, and with the user's words that led to it.
func (s *Store) Erase(edit api.MemoryEdit, unindex func(text string) error) error {
	phrase := strings.TrimRight(bare(strings.TrimSpace(edit.Old)), ".。!！")
	if len(phrase) < 2 {
		return refuse(InvalidEdit, "that is too little to tell what to erase")
	}
	holds := func(text string) bool {
		// Each line of a long entry goes, but not a line elsewhere that happens to hold its last word.
		return mentions(text, phrase) || slices.ContainsFunc(chomped(edit.Old), func(line string) bool { return bare(line) != "" && bare(line) == bare(text) })
	}
	// A summary says it in a model's words. The user's own lines go only if they have the very text.
	retells := func(_, line string) bool { return holds(line) || termsOf(phrase).within(termsOf(line)) >= sameShare }
	var spoken []string
	var notesErr error
	err := s.during(func() (err error) {
		if err = s.removeEntry(edit); err == nil {
			spoken, err = s.scrubHistory(holds)
			notesErr = s.scrubNotes(func(text string) string { return without(withoutSummarised(text, retells), holds) })
		}
		return err
	})
	if err != nil {
		return err
	}
	// Words such as "yes" would take much else with them.
	spoken = slices.DeleteFunc(spoken, func(words string) bool { return termsOf(phrase).within(termsOf(words)) == 0 })
	for _, text := range slices.Compact(append([]string{phrase}, spoken...)) {
		if start, clipped := strings.CutSuffix(text, "…"); clipped && text != phrase {
			text = strings.TrimRightFunc(start, spacedLetter) // the index knows only whole words
		}
		err = errors.Join(err, unindex(text))
	}
	return errors.Join(notesErr, err)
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
	return textfile.Join(slices.DeleteFunc(textfile.Lines(text), unwanted), text)
}

// scrubHistory rewrites the past as if such lines had never been there. Those that the
// user still keeps stay. It returns the user's words that it dropped.
func (s *Store) scrubHistory(holds func(string) bool) (spoken []string, err error) {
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
			if _, known := verdicts[textfile.Chomp(line)]; !known {
				verdicts[textfile.Chomp(line)] = holds(line)
			}
			return verdicts[textfile.Chomp(line)]
		}
		scrubbed := old.scrubbed(erase, holds)
		if records = append(records, scrubbed); scrubbed.Words != old.Words {
			spoken = append(spoken, old.Words)
		}
	}
	return spoken, s.history.rewrite(append(records, record{Kind: erasedKind, ID: s.history.lastID, At: time.Now().UnixMilli()}))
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
	if left, leftAdded := changedLines(scrubbed.before, scrubbed.after); len(removed)+len(added) > 0 && len(left)+len(leftAdded) == 0 {
		scrubbed.Kind, scrubbed.ID, scrubbed.Origin, scrubbed.Undoes = stateKind, 0, Origin{}, 0
	}
	return scrubbed.record
}
