package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

const (
	longestSubject = 160 // characters
	spawnTool      = "spawn_thinking"
	scheduleTool   = "schedule_reminder"
)

// actID names a tool call or a task, whose entry changes as it goes on.
type actID struct{ turn, id string }

// act adds an entry that stays close to its turn, or draws the one with this id anew.
func (t *Transcript) act(id actID, paint painter) {
	e, ok := t.acts[id]
	if !ok {
		e = &entry{kind: act, turn: id.turn}
		t.reply(e)
	}
	if e.paint, e.lines = paint, nil; id.id != "" {
		t.acts[id] = e
	}
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = plain.Line(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

// Tool shows a call as it starts, and again once it is done. Private says that nothing else leaves this machine.
func (t *Transcript) Tool(turn string, call api.ToolCall, done, private bool) {
	if done && !call.Failed && (call.Name == spawnTool || call.Name == scheduleTool) {
		t.act(actID{turn, call.ID}, func(int) []string { return nil }) // the task's own entry says it all
		return
	}
	t.act(actID{turn, call.ID}, func(width int) []string {
		sign, style, outcome, sentTo := "▹", t.theme.Muted, "…", ""
		if done {
			sign, outcome = "▸", took(call.DurationMs)
		}
		if call.Failed {
			style, outcome = t.theme.Warning, dotted(outcome, cmp.Or(lang.Text(call.Problem), t.text.ToolFailed))
		}
		if call.SentTo != "" && private {
			sentTo = fmt.Sprintf(t.text.LeavesMachine, call.SentTo)
		} else if call.SentTo != "" {
			sentTo = fmt.Sprintf(t.text.SentTo, call.SentTo)
		}
		return theme.Marked(style, sign+" ", dotted(call.Name, plain.Clip(call.Subject, longestSubject), sentTo, outcome), width)
	})
}

func took(milliseconds int64) string {
	d := time.Duration(max(milliseconds, 1)) * time.Millisecond
	if d >= time.Second {
		d = d.Round(100 * time.Millisecond)
	}
	return d.String()
}

// Remember shows a change of memory.
func (t *Transcript) Remember(turn string, change api.MemoryChange) {
	t.act(actID{turn: turn}, func(width int) []string {
		text := &t.all.Memory
		lines := theme.Marked(t.theme.Accent, "✎ ", plain.Line(fmt.Sprintf(text.Changed, text.Name(change.Document, change.List), text.Authors[change.Author])), width)
		lines = append(lines, t.changed("− ", t.theme.Muted, change.Removed, width)...)
		return append(lines, t.changed("+ ", lipgloss.NewStyle(), change.Added, width)...)
	})
}

func (t *Transcript) changed(sign string, style lipgloss.Style, changed []string, width int) (lines []string) {
	const most = 3
	for i, line := range changed {
		if len(lines) == most {
			return append(lines, t.theme.Muted.Render("  "+sign+fmt.Sprintf(t.text.MoreLines, len(changed)-i)))
		}
		if line = strings.TrimPrefix(plain.Line(line), "- "); line != "" {
			lines = append(lines, style.Render(theme.Clip("  "+sign+line, width)))
		}
	}
	return lines
}

// Report adds a heading with Markdown under it.
func (t *Transcript) Report(heading, markdown string) {
	t.entries = append(t.entries, &entry{kind: report, paint: func(width int) []string {
		return append(theme.Marked(t.theme.Muted, "· ", plain.Line(heading), width), t.quoted(markdown)...)
	}})
}

// Listing adds a heading with plain lines under it, each cut to the width.
func (t *Transcript) Listing(heading string, rows []string) {
	t.entries = append(t.entries, &entry{kind: report, paint: func(width int) []string {
		lines := theme.Marked(t.theme.Muted, "· ", plain.Line(heading), width)
		for _, row := range rows {
			lines = append(lines, t.bar()+theme.Clip(plain.Text(row), width-2))
		}
		return lines
	}})
}

func (t *Transcript) bar() string { return t.theme.Faint.Render("│ ") }

// quoted renders Markdown behind a bar, which sets it off from what was said.
func (t *Transcript) quoted(markdown string) []string {
	lines, bar := Markdown(t.theme, markdown, t.look.width-2), t.bar()
	for i, line := range lines {
		lines[i] = bar + line
	}
	return lines
}
