package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

const (
	labelWidth = 24
	barWidth   = 40
)

// A span is one bar of the waterfall.
type span struct {
	label    string
	from, to int
	fill     string
}

// Waterfall draws a turn. Each stage's bar is the wait since the one before.
func (t Turn) Waterfall() []string {
	heading, start := []string{t.Released.Local().Format(time.DateTime), t.ID, t.Provider, t.Origin}, "sent"
	if t.RecordedMs > 0 {
		heading, start = append(heading, lang.Sprintf("%.1f s of speech", float64(t.RecordedMs)/1000)), "release"
	}
	lines := []string{plain.Line(strings.Join(slices.DeleteFunc(heading, func(part string) bool { return part == "" }), " · "))}
	spans := append([]span{{label: start}}, t.spans()...)
	longest := max(slices.MaxFunc(spans, func(a, b span) int { return cmp.Compare(a.to, b.to) }).to, 1)
	for _, s := range spans {
		column := func(ms int) int { return min(max(int(float64(ms)/float64(longest)*barWidth), 0), barWidth) }
		from := min(column(s.from), barWidth-1)
		bar := cmp.Or(strings.Repeat(s.fill, max(column(s.to)-from, 0)), "▏")
		label := ansi.Truncate(plain.Line(lang.Text(s.label)), labelWidth, "…")
		lines = append(lines, fmt.Sprintf("  %s%s %6d ms  %s%s", label, strings.Repeat(" ", labelWidth-ansi.StringWidth(label)), s.to, strings.Repeat(" ", from), bar))
	}
	return lines
}

func (t Turn) spans() (spans []span) {
	reached := 0
	stage := func(label string, at *int) {
		if at != nil {
			spans, reached = append(spans, span{label, min(reached, *at), *at, "█"}), max(reached, *at)
		}
	}
	switch {
	case t.RecordedMs == 0 || t.TranscriptMs == nil:
	case t.FirstTokenMs != nil && *t.TranscriptMs > *t.FirstTokenMs: // a cloud voice answers without waiting for it
		spans = append(spans, span{"transcript", 0, *t.TranscriptMs, "░"})
	default:
		stage("transcript", t.TranscriptMs)
	}
	stage("first token", t.FirstTokenMs)
	stage("first sound", t.FirstSoundMs)
	for _, tool := range t.Tools {
		label := lang.Sprintf("tool %s", tool.Name)
		if tool.Failed {
			label = lang.Sprintf("failed %s", tool.Name)
		}
		spans = append(spans, span{label, tool.StartMs, tool.StartMs + tool.DurationMs, "▒"})
	}
	spans = append(spans, span{t.Outcome, reached, max(t.EndMs, reached), "░"})
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.to, b.to) })
	return spans
}
