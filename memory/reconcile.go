package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"qwenaudio/assets"
	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/textfile"
)

const (
	// MinMessages is how many new ones a conversation needs to be worth reconciling.
	MinMessages = 4

	maxTranscript    = 6000
	maxMessage       = 1500
	maxRemovalsShown = 30
	// reconcileAttempts allows for documents that change while the model thinks.
	reconcileAttempts = 3
)

// A Message is something that the user said or typed.
type Message struct {
	TurnID string
	At     int64 // Unix milliseconds
	Text   string
}

// Reconcile has a model find what a conversation left unsaved, and writes as much of that as can be trusted.
// It fails with Full if some of that did not fit.
func (s *Store) Reconcile(ctx context.Context, model Model, messages []Message) (outcome Outcome, err error) {
	for range reconcileAttempts {
		if outcome, err = s.reconcileOnce(ctx, model, messages); CodeOf(err) != Stale {
			break
		}
	}
	return outcome, err
}

func (s *Store) reconcileOnce(ctx context.Context, model Model, messages []Message) (outcome Outcome, err error) {
	var asked *evidence
	if err := s.during(func() (err error) { asked, err = s.gather(messages); return err }); err != nil {
		return outcome, err
	}
	if len(asked.messages) == 0 {
		return Outcome{Reason: noChange}, nil
	}
	proposals, err := propose(ctx, model, assets.Prompt("reconcile"), asked.question())
	if err != nil {
		return outcome, err
	}
	err = s.during(func() error {
		now, err := s.gather(messages)
		if err != nil {
			return err
		}
		if now.question() != asked.question() {
			return errChangedMeanwhile
		}
		patches, reason := now.vet(proposals)
		if outcome.Reason = reason; reason == "" {
			outcome, err = s.patch(patches)
		}
		return cmp.Or(err, now.full)
	})
	return outcome, err
}

var errChangedMeanwhile = &refusal{Stale, "memory kept changing while the model read it"}

// evidence is all that a proposal is judged by.
type evidence struct {
	messages  []Message
	documents map[string]document
	texts     map[string]string
	// removals are the lines that the user took out or corrected, by hand or by voice.
	removals []removal
	// written is when each line was last put there by hand or by voice.
	written map[string]int64
	// saved are the turns in which the voice wrote to a document itself.
	saved map[string]bool
	// full is set once something that passed every gate has found no room.
	full error
}

type removal struct {
	line string
	// gone is what of it did not live on in its replacement.
	gone terms
}

// gather is called in during.
func (s *Store) gather(messages []Message) (_ *evidence, err error) {
	e := &evidence{documents: map[string]document{}, texts: map[string]string{}, written: map[string]int64{}, saved: map[string]bool{}}
	for _, name := range []string{api.UserDocument, api.MemoryDocument} {
		e.documents[name], _ = s.document(name)
		if e.texts[name], err = textfile.Read(e.documents[name].path); err != nil {
			return nil, err
		}
	}
	// Nothing is known of what was erased, so any words from before then might bring it back.
	e.messages = transcript(messages, s.history.last(erasedKind).At)
	for step := range s.history.steps {
		if _, ours := e.documents[step.Document]; ours && step.Kind == changeKind && step.Author != api.ByReconciliation && s.owns(step.subject) {
			e.learn(step)
		}
	}
	kept := map[string]bool{}
	for _, line := range chomped(e.texts[api.UserDocument] + "\n" + e.texts[api.MemoryDocument]) {
		kept[bare(line)] = true
	}
	e.removals = slices.DeleteFunc(e.removals, func(r removal) bool { return kept[r.line] })
	return e, nil
}

func (e *evidence) learn(done step) {
	removed, added := changedLines(withoutComments(done.before), withoutComments(done.after))
	replacement := termsOf(added...)
	for _, line := range removed {
		if headingLevel(line) == 0 {
			e.removals = append(e.removals, removal{bare(line), termsOf(line).less(replacement)})
		}
	}
	for _, line := range added {
		e.written[bare(line)] = done.At
	}
	if done.TurnID != "" {
		e.saved[done.TurnID] = true
	}
}

// transcript is the newest messages that fit, less those that hold a secret.
func transcript(messages []Message, since int64) (kept []Message) {
	room := maxTranscript
	for _, message := range slices.Backward(messages) {
		message.Text = plain.Clip(plain.Line(message.Text), maxMessage)
		if message.At <= since || HasSecret(message.Text) {
			continue
		}
		if room -= utf8.RuneCountInString(message.Text); room < 0 {
			break
		}
		kept = append(kept, message)
	}
	slices.Reverse(kept)
	return kept
}

func (e *evidence) question() string {
	var removed, said strings.Builder
	for _, r := range e.removals[max(len(e.removals)-maxRemovalsShown, 0):] {
		fmt.Fprintln(&removed, "-", plain.Clip(r.line, 200))
	}
	for _, message := range e.messages {
		fmt.Fprintln(&said, ">", message.Text)
	}
	return fmt.Sprintf("<user>\n%s\n</user>\n<memory>\n%s\n</memory>\n<removed>\n%s</removed>\n<said>\n%s</said>",
		plain.Clip(forModel(e.texts[api.UserDocument]), userLimit), plain.Clip(forModel(e.texts[api.MemoryDocument]), factsLimit),
		withoutSecrets(removed.String()), said.String())
}

// patch writes each edit as a change of its own, so that each shows its words and can be undone alone.
func (s *Store) patch(patches []patch) (Outcome, error) {
	outcome := Outcome{Before: map[string]string{}, After: map[string]string{}}
	for _, p := range patches {
		_, err := s.write(p.document, newRecord(Origin{Author: api.ByReconciliation, Words: p.words}), func(text string) (string, error) {
			if text != p.before {
				return "", errChangedMeanwhile
			}
			return p.after, nil
		})
		if err != nil {
			return outcome, err
		}
		outcome.count(p)
	}
	return outcome, nil
}
