package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/keys"
)

// A place is a document or a list. The history's is the zero value.
type place struct{ document, list string }

func placeOf(change api.MemoryChange) place { return place{change.Document, change.List} }

func (p place) edit(old, replacement string, line int) api.MemoryEdit {
	return api.MemoryEdit{Document: p.document, List: p.list, Old: old, New: replacement, Line: line}
}

// A section is a document, a list or the history.
type section struct {
	place
	name        string
	file        api.Document
	used, limit int
	rows        []row
}

// A row is an entry of a document or list, or else a change.
type row struct {
	place
	id string
	api.Entry
	change *api.MemoryChange
}

func (r row) searchText() string {
	if c := r.change; c != nil {
		return strings.Join(slices.Concat(c.Added, c.Removed, []string{c.Words, c.List}), "\n")
	}
	return r.Heading + "\n" + r.Text
}

func (m *Model) nameOf(p place) string { return plain.Line(m.text.Memory.Name(p.document, p.list)) }

// entryRows tells repeated entries apart by their count, which unlike their lines outlasts other edits.
func entryRows(p place, entries []api.Entry) (rows []row) {
	repeats := map[string]int{}
	for _, entry := range entries {
		repeats[entry.Text]++
		rows = append(rows, row{place: p, id: fmt.Sprint(p, repeats[entry.Text], entry.Text), Entry: entry})
	}
	return rows
}

func (m *Model) arrange(memory api.Memory, changes []api.MemoryChange) {
	was := cmp.Or(placeOf(m.landOn), m.section().place)
	stays := len(m.sections) > 0 && m.section().place == place{}
	m.sections, m.changes, m.look = nil, changes, look{}
	for _, d := range memory.Documents {
		p := place{document: d.Name}
		m.sections = append(m.sections, section{p, m.nameOf(p), d, d.Used, d.Limit, entryRows(p, d.Entries)})
	}
	for _, list := range memory.Lists {
		m.sections = append(m.sections, listSection(list, changes))
	}
	history := section{name: m.words.Changes}
	for i, change := range changes {
		history.rows = append(history.rows, row{placeOf(change), fmt.Sprint(change.ID), api.Entry{New: change.New}, &changes[i]})
	}
	m.sections = append(m.sections, history)
	for _, s := range m.sections {
		for _, r := range s.rows {
			m.fresh[r.id] = m.fresh[r.id] || r.New
		}
	}
	if stays && m.landOn.List == "" {
		was = place{}
	}
	at := slices.IndexFunc(m.sections, func(s section) bool { return s.place == was })
	if at < 0 || was == (place{}) && !stays {
		at = m.at
	}
	m.at = min(at, len(m.sections)-1)
	m.fill()
	m.land()
}

func listSection(list api.List, changes []api.MemoryChange) section {
	var added []string
	for _, change := range changes {
		if change.New && change.List == list.Name {
			added = append(added, change.Added...)
		}
	}
	var entries []api.Entry
	for _, item := range list.Items {
		entries = append(entries, api.Entry{Text: item, New: slices.Contains(added, item)})
	}
	p := place{list: list.Name}
	return section{place: p, name: plain.Line(list.Name), used: len(entries), limit: list.Limit, rows: entryRows(p, entries)}
}

// land selects what the user has just written.
func (m *Model) land() {
	for _, r := range m.section().rows {
		if first, _, _ := strings.Cut(r.Text, "\n"); r.change == nil && slices.Contains(m.landOn.Added, first) {
			m.rows.Select(r.id)
		}
	}
	m.landOn = api.MemoryChange{}
}

// section is the one in view, or the zero value until they have been read.
func (m *Model) section() section {
	if len(m.sections) == 0 {
		return section{}
	}
	return m.sections[m.at]
}

func (m *Model) inHistory() bool { return m.at == len(m.sections)-1 }

// searchingAll reports that the rows are matches from every document and list.
func (m *Model) searchingAll() bool { return m.rows.Query() != "" && !m.inHistory() }

func (m *Model) fill() {
	rows := m.section().rows
	if m.searchingAll() {
		rows = nil
		for _, s := range m.sections[:max(len(m.sections)-1, 0)] {
			rows = append(rows, s.rows...)
		}
	}
	m.rows.Set(rows)
}

func (m *Model) filter(query string) {
	m.rows.Filter(query)
	m.fill()
}

// turn goes to another section. A search has only two: the entries and the history.
func (m *Model) turn(by int) {
	count := len(m.sections)
	if m.at = (m.at + by + count) % count; m.rows.Query() != "" && (m.at-by+count)%count != count-1 {
		m.at = count - 1
	}
	m.fill()
	m.rows.Move(keys.FirstRow)
}
