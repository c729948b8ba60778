package memory

import (
	"cmp"
	"slices"
	"strings"

	"qwenaudio/internal/api"
	"qwenaudio/internal/textfile"
)

// Why a proposal was not written. These discard all of it, as in the Node edition.
const (
	noChange      = "no_change"
	invalidChange = "invalid_change"
	sensitive     = "sensitive"
)

// These drop one entry or edit, and the rest is still written.
const (
	wrongDocument = "document_boundary"
	notExplicit   = "user_directive_not_explicit"
	notSaid       = "not_said_by_user"
	removedBefore = "removed_by_user"
	editedSince   = "edited_since"
)

const (
	maxEdits       = 5
	maxEntries     = 20
	maxEntryLength = 1000
	// saidShare of an entry's terms must be passed by one message, and sameShare makes two entries the same.
	saidShare = 0.5
	sameShare = 0.7
)

// A patch is one edit that has passed the gates.
type patch struct {
	document      document
	before, after string
	words         string
	appended      bool
}

// vet returns the edits to make, in order, or else why there are none.
func (e *evidence) vet(proposals []proposal) (patches []patch, reason string) {
	edits, reason := editsOf(proposals)
	if reason != "" {
		return nil, reason
	}
	for _, edit := range edits {
		p, why := e.judge(edit)
		switch why {
		case "":
			patches, e.texts[edit.Document] = append(patches, p), p.after
		case sensitive:
			return nil, why
		}
		reason = cmp.Or(reason, why)
	}
	if len(patches) > 0 {
		return patches, ""
	}
	return nil, cmp.Or(reason, noChange)
}

// editsOf makes an edit of each line that is to be appended.
func editsOf(proposals []proposal) (edits []api.MemoryEdit, reason string) {
	seen := map[string]bool{"": true, api.AssistantDocument: true}
	for _, p := range proposals {
		name := DocumentNamed(p.Document)
		if seen[name] || len(p.Edits) == 0 && strings.TrimSpace(p.Append) == "" {
			return nil, invalidChange
		}
		seen[name] = true
		for _, edit := range p.Edits[:min(len(p.Edits), maxEdits)] {
			edits = append(edits, api.MemoryEdit{Document: name, Old: strings.TrimSpace(edit.Old), New: edit.New})
		}
		lines := slices.DeleteFunc(chomped(p.Append), func(line string) bool { return bare(line) == "" || headingLevel(line) > 0 })
		for _, line := range lines[:min(len(lines), maxEntries)] {
			edits = append(edits, api.MemoryEdit{Document: name, New: line})
		}
	}
	switch {
	case slices.ContainsFunc(edits, func(edit api.MemoryEdit) bool { return size(edit.New) > maxEntryLength }):
		return nil, invalidChange
	case slices.ContainsFunc(edits, func(edit api.MemoryEdit) bool { return HasSecret(edit.New) || idNumber().MatchString(edit.New) }):
		return nil, sensitive
	}
	return edits, ""
}

func (e *evidence) judge(edit api.MemoryEdit) (_ patch, reason string) {
	p := patch{document: e.documents[edit.Document], before: e.texts[edit.Document], appended: edit.Old == ""}
	var err error
	if p.after, err = edited(p.before, edit); err == nil {
		err = p.document.accepts(p.before, p.after)
	}
	removed, added := changedLines(textfile.Unix(p.before), textfile.Unix(p.after))
	directions := edit.Document == api.UserDocument
	source, said := e.source(removed, added)
	switch {
	case CodeOf(err) == Sensitive:
		return p, sensitive
	case err != nil && CodeOf(err) != Full:
		return p, string(CodeOf(err))
	case len(removed)+len(added) == 0:
		return p, noChange
	case directions && slices.ContainsFunc(added, isFact), !directions && slices.ContainsFunc(added, isDirection):
		return p, wrongDocument
	case directions && (said && !isStanding(source.Text) || !slices.ContainsFunc(e.messages, func(m Message) bool { return isStanding(m.Text) })):
		return p, notExplicit
	case slices.ContainsFunc(added, e.wasRemoved):
		return p, removedBefore
	case !said:
		return p, notSaid
	case slices.ContainsFunc(removed, func(line string) bool { return e.written[bare(line)] >= source.At }):
		return p, editedSince
	case err != nil:
		e.full = err
		return p, string(Full)
	}
	p.words = source.Text
	return p, ""
}

// source is the user's message that best bears out what a change brings in or, if that is nothing, what it takes out.
func (e *evidence) source(removed, added []string) (best Message, ok bool) {
	claim := termsOf(added...).less(termsOf(removed...))
	if len(claim) == 0 {
		claim = termsOf(removed...).less(termsOf(added...))
	}
	most := saidShare
	for _, message := range slices.Backward(e.messages) {
		if share := claim.within(termsOf(message.Text)); share > most && !e.saved[message.TurnID] {
			best, most, ok = message, share, true
		}
	}
	return best, ok
}

// wasRemoved reports a line that says again, in much the same words, what the user took out.
func (e *evidence) wasRemoved(line string) bool {
	now := termsOf(line)
	return slices.ContainsFunc(e.removals, func(r removal) bool {
		then := termsOf(r.line)
		alike := max(now.within(then), then.within(now)) >= sameShare
		return strings.EqualFold(bare(line), r.line) || alike && r.gone.within(now) > 0
	})
}
