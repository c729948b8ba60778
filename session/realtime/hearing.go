package realtime

import (
	"context"
	"slices"
	"strings"
)

// A hearing gathers the words of one recording, which the service may hold as several items.
type hearing struct {
	draft, heard func(text string)
	detected     bool // the service decides where its items end

	pieces []*piece
	open   *piece // is being transcribed ahead of its commit
	sealed bool   // no more pieces follow
	told   bool
}

// A piece is the transcript of one item.
type piece struct {
	of                     *hearing
	earlier, settled, tail string
	final, failed          bool
}

// transcribe routes a frame by its item, which may be of an earlier turn.
func (l *link) transcribe(frame serverFrame) {
	p := l.pieces[frame.ItemID]
	if p == nil || frame.Type == audioCommitted && p.of != l.hearing {
		if l.hearing == nil {
			return
		}
		p = &piece{of: l.hearing}
		l.pieces[frame.ItemID] = p
	}
	p.update(frame)
	h := p.of
	switch {
	case slices.Contains(h.pieces, p):
	case frame.Type == audioCommitted, h.detected && p.final: // speech-to-speech may announce no commit
		h.pieces, h.open = append(h.pieces, p), nil
	default:
		h.open = p
	}
	if text := h.text(); !h.conclude() && text != "" && frame.Type != audioCommitted {
		h.draft(text)
	}
}

// collectWords gives the transcript of the last answered turn a moment to come.
func (l *link) collectWords() {
	if owed := l.owed; owed.pending() && l.await(context.Background(), l.patience.brief, func() bool { return owed.told }) != nil {
		owed.tell()
	}
}

func (p *piece) update(frame serverFrame) {
	switch {
	case frame.Type == transcriptDone:
		*p = piece{of: p.of, settled: frame.Transcript, final: true}
	case frame.Type == transcriptFailed:
		p.final, p.failed = true, true
	case frame.Type != transcriptGrew || p.final:
	case frame.Delta != "":
		p.settled += frame.Delta
	default:
		// DashScope repeats the settled text, but may start it afresh at each sentence.
		if !strings.HasPrefix(frame.Text, p.settled) {
			p.earlier += p.settled + " "
		}
		p.settled, p.tail = frame.Text, frame.Stash
	}
}

func (h *hearing) text() string {
	var words []string
	for _, p := range append(slices.Clip(h.pieces), h.open) {
		if p != nil {
			words = append(words, strings.Fields(p.earlier+p.settled+p.tail)...)
		}
	}
	return strings.Join(words, " ")
}

func (h *hearing) complete() bool {
	return len(h.pieces) > 0 && !slices.ContainsFunc(h.pieces, func(p *piece) bool { return !p.final })
}

// wordless means that the service listened to it all, and found nothing said.
func (h *hearing) wordless() bool {
	return h != nil && h.complete() && h.text() == "" && !slices.ContainsFunc(h.pieces, func(p *piece) bool { return p.failed })
}

// pending means that the recording was asked about, and its words are still to come.
func (h *hearing) pending() bool { return h != nil && h.sealed && !h.told }

func (h *hearing) seal() {
	if h != nil {
		h.sealed = true
		h.conclude()
	}
}

// conclude tells the words if they are all there, and reports whether they have been told.
func (h *hearing) conclude() bool {
	if h.pending() && h.complete() {
		h.open = nil
		h.tell()
	}
	return h.told
}

func (h *hearing) tell() {
	h.told = true
	if text := h.text(); text != "" {
		h.heard(text)
	}
}
