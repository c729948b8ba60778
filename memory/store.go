package memory

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

const maxWords = 500

// A Store makes every write to the documents and lists that one user's settings name.
type Store struct {
	history   *History
	documents []document
	lists     listFile
}

// NewStore is cheap, and touches no file.
func NewStore(history *History, settings config.Values) *Store {
	paths := PathsOf(settings)
	return &Store{
		history: history,
		documents: []document{
			{api.UserDocument, paths.User, userLimit}, {api.MemoryDocument, paths.Facts, factsLimit}, {api.AssistantDocument, paths.Assistant, assistantLimit},
		},
		lists: listFile{config.Dirs{Data: history.dir}.Lists(settings), settings.Get(config.PersonalOwner)},
	}
}

type document struct {
	name, path string
	limit      int
}

// DocumentNamed takes the Node edition's aliases and the files' names too. It is empty for any other.
func DocumentNamed(name string) string {
	switch name = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), ".md"); name {
	case api.UserDocument, "profile", "rules":
		return api.UserDocument
	case api.MemoryDocument, "facts", "long_term":
		return api.MemoryDocument
	case api.AssistantDocument:
		return name
	}
	return ""
}

func (s *Store) document(name string) (document, error) {
	for _, d := range s.documents {
		if d.name == DocumentNamed(name) {
			return d, nil
		}
	}
	return document{}, refuse(InvalidDocument, "there is no document %q: use user, memory or assistant", name)
}

func (s *Store) file(path string) string {
	if relative, err := filepath.Rel(s.history.dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s *Store) subjectOf(d document) subject { return subject{File: s.file(d.path), Document: d.name} }

// owns is false for the files of other settings, which share the history.
func (s *Store) owns(of subject) bool {
	if of.List != "" {
		return of.File == s.listSubject("").File
	}
	return slices.ContainsFunc(s.documents, func(d document) bool { return s.subjectOf(d) == of })
}

// Notice puts in the history, as the user's, whatever was changed behind our back.
func (s *Store) Notice() error { return s.during(func() error { return nil }) }

// during runs work once the history agrees with the files.
func (s *Store) during(work func() error) error {
	return s.history.during(func() error {
		for _, d := range s.documents {
			// A file that cannot be read is reported where it is shown or written.
			if text, err := textfile.Read(d.path); err == nil {
				if err := s.noticeText(s.subjectOf(d), d.path, text); err != nil {
					return err
				}
			}
		}
		if lists, err := s.lists.read(); err == nil {
			if err := s.noticeLists(lists); err != nil {
				return err
			}
		}
		return work()
	})
}

func (s *Store) noticeText(of subject, path, text string) error {
	at := time.Now().UnixMilli()
	if info, err := os.Stat(path); err == nil {
		at = min(at, max(info.ModTime().UnixMilli(), s.history.last(changeKind).At))
	}
	_, err := s.history.note(record{At: at, subject: of, Origin: Origin{Author: api.ByUser}}, text)
	return err
}

// newRecord is for a change that is about to be made.
func newRecord(by Origin) record {
	if by.Words = plain.Line(by.Words); HasSecret(by.Words) {
		by.Words = ""
	}
	by.Words = plain.Clip(by.Words, maxWords)
	return record{Origin: by}
}

// Edit makes one change to a document or a list.
func (s *Store) Edit(edit api.MemoryEdit, by Origin) (change api.MemoryChange, err error) {
	if edit.List != "" {
		return s.editList(edit, by)
	}
	d, err := s.document(cmp.Or(edit.Document, api.MemoryDocument))
	if err != nil {
		return change, err
	}
	if d.name == api.AssistantDocument && by.Author != api.ByUser {
		return change, refuse(InvalidDocument, "only the user changes ASSISTANT.md")
	}
	if size(edit.New) > d.limit {
		return change, refuse(InvalidEdit, "the text is longer than the %d characters that %s can hold", d.limit, filepath.Base(d.path))
	}
	if HasSecret(edit.New) {
		return change, errSecret
	}
	r := newRecord(by)
	err = s.during(func() (err error) {
		change, err = s.write(d, r, func(before string) (string, error) {
			after, err := edited(before, edit)
			if err != nil {
				return "", err
			}
			return after, d.accepts(before, after)
		})
		return err
	})
	return change, err
}

// accepts refuses a change that brings in a secret, or that grows the document past its limit.
func (d document) accepts(before, after string) error {
	removed, added := changedLines(before, after)
	if slices.ContainsFunc(added, HasSecret) && !slices.ContainsFunc(removed, HasSecret) {
		return errSecret
	}
	if size(after) > max(d.limit, size(before)) {
		return refuse(Full, "%s is full (%d of %d characters), so this was not written: forget something, or review a tidy-up with `qwenaudio memory tidy %s`",
			filepath.Base(d.path), size(before), d.limit, d.name)
	}
	return nil
}

// write changes a document and records it. The caller is in during.
func (s *Store) write(d document, r record, change func(text string) (string, error)) (api.MemoryChange, error) {
	if filepath.Ext(d.path) == ".json" {
		return api.MemoryChange{}, fmt.Errorf("%s is memory in its old form, and is left alone: point the setting at a Markdown file", d.path)
	}
	r.subject = s.subjectOf(d)
	var after string
	err := textfile.Update(d.path, func(before string) (_ string, err error) {
		if err := s.noticeText(r.subject, d.path, before); err != nil {
			return "", err
		}
		after, err = change(before)
		return after, err
	})
	if err != nil {
		return api.MemoryChange{}, err
	}
	return s.recorded(r, after)
}

func (s *Store) recorded(r record, text string) (api.MemoryChange, error) {
	r.At = time.Now().UnixMilli()
	change, err := s.history.note(r, text)
	if err != nil {
		return change, fmt.Errorf("the change was made, but is missing from the history: %w", err)
	}
	return change, nil
}
