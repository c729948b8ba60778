package transcript

import (
	"slices"

	"qwenaudio/internal/api"
	"qwenaudio/tui/sources"
)

// Cite gives a turn its sources, in place of those that it had.
func (t *Transcript) Cite(turn string, citations []api.Citation) {
	if len(citations) == 0 {
		return
	}
	t.citations[turn] = citations
	if e, ok := t.messages[messageID{turn, api.Assistant}]; ok {
		e.lines = nil
	}
}

// Cites reports that some answer has sources.
func (t *Transcript) Cites() bool { return len(t.citations) > 0 }

// ListSources says whether answers have their sources under them, for want of a pane.
func (t *Transcript) ListSources(under bool) {
	if under != t.sourcesUnder {
		t.sourcesUnder, t.look = under, new(*t.look)
	}
}

// Sources returns a turn's. Their order changes once, when its answer is whole.
func (t *Transcript) Sources(turn string) sources.Sources {
	var answer string
	if e, ok := t.messages[messageID{turn, api.Assistant}]; ok && !e.growing {
		answer = e.text
	}
	return sources.Of(answer, t.citations[turn])
}

// CitedInView returns the lowest turn of the last View that has sources, or "".
func (t *Transcript) CitedInView() string { return t.citedInView }

func (t *Transcript) cited(e *entry) bool { return e.kind != said && len(t.citations[e.turn]) > 0 }

// ShowCited scrolls to the answer with sources that is after turn's, or before
// it, and returns its turn, or "". From no turn it starts at the end.
func (t *Transcript) ShowCited(turn string, later bool) string {
	at, step := slices.Index(t.entries, t.messages[messageID{turn, api.Assistant}]), -1
	if at < 0 {
		at = len(t.entries)
	}
	if later {
		step = 1
	}
	for at += step; at >= 0 && at < len(t.entries); at += step {
		if e := t.entries[at]; e.kind == answer && t.cited(e) {
			t.scrollTo(position{entry: at})
			return e.turn
		}
	}
	return ""
}
