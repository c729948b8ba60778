package usage

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

// Words are the headings of the table and the chart.
type Words struct {
	Day, Model, Role, Calls                        string
	TokensIn, AudioIn, Cached, TokensOut, AudioOut string
	Heard, Spoken, Total                           string
	// Tokens and Audio name the chart's lines. Peak is a format for the busiest day's figure.
	Tokens, Audio, Peak string
}

// Headings are the command line's words.
func Headings() Words {
	return Words{
		Day: lang.Text("DAY"), Model: lang.Text("MODEL"), Role: lang.Text("ROLE"), Calls: lang.Text("CALLS"),
		TokensIn: lang.Text("TOKENS IN"), AudioIn: lang.Text("AUDIO IN"),
		Cached: lang.Text("CACHED"), TokensOut: lang.Text("TOKENS OUT"), AudioOut: lang.Text("AUDIO OUT"),
		Heard: lang.Text("HEARD"), Spoken: lang.Text("SPOKEN"), Total: lang.Text("Total"),
		Tokens: lang.Text("Tokens"), Audio: lang.Text("Audio"), Peak: lang.Text("peak %s"),
	}
}

// The columns of the table.
const (
	dayColumn = iota
	modelColumn
	roleColumn
	callsColumn
	tokensInColumn
	audioInColumn
	cachedColumn
	tokensOutColumn
	audioOutColumn
	heardColumn
	spokenColumn
)

const (
	gap            = 2
	narrowestModel = 12
)

// Table has a heading, a line for each day, model and role, and their sum. Its lesser columns give way to fit width, if that is not 0.
func Table(totals []Total, w Words, width int) []string {
	rows := [][]string{{w.Day, w.Model, w.Role, w.Calls, w.TokensIn, w.AudioIn, w.Cached, w.TokensOut, w.AudioOut, w.Heard, w.Spoken}}
	var all Sum
	for _, total := range totals {
		all.add(total.Sum)
		for _, share := range total.Roles {
			rows = append(rows, share.row(total.Day, plain.Line(total.Model), lang.Text(plain.Line(share.Role))))
		}
	}
	rows = append(rows, all.row(w.Total, "", ""))
	widths := fit(rows, width)
	lines := make([]string, len(rows))
	for i, row := range rows {
		var cells []string
		for column, cell := range row {
			cell = ansi.Truncate(cell, widths[column], "…")
			switch padding := strings.Repeat(" ", max(widths[column]-ansi.StringWidth(cell), 0)); {
			case widths[column] == 0:
			case column < callsColumn:
				cells = append(cells, cell+padding)
			default:
				cells = append(cells, padding+cell)
			}
		}
		lines[i] = strings.Join(cells, strings.Repeat(" ", gap))
	}
	return lines
}

func (s Sum) row(day, model, role string) []string {
	return []string{day, model, role, count(s.Calls), count(s.Input), count(s.InputAudio), count(s.Cached),
		count(s.Output), count(s.OutputAudio), clock(s.HeardMs), clock(s.SpokenMs)}
}

// fit gives each column's width, or 0 for one that is left out.
func fit(rows [][]string, width int) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], ansi.StringWidth(cell))
		}
	}
	excess := func() int {
		used := -gap
		for _, w := range widths {
			used += w + gap*min(w, 1)
		}
		return used - width
	}
	for _, column := range []int{cachedColumn, audioOutColumn, audioInColumn, callsColumn} {
		if width > 0 && excess() > 0 {
			widths[column] = 0
		}
	}
	if width > 0 && excess() > 0 {
		widths[modelColumn] = max(widths[modelColumn]-excess(), min(widths[modelColumn], narrowestModel))
	}
	return widths
}

// Chart draws tokens and audio time, with a bar for each of so many days up to today.
func Chart(totals []Total, w Words, days int, today time.Time) []string {
	byDay := map[string]Sum{}
	for _, total := range totals {
		sum := byDay[total.Day]
		sum.add(total.Sum)
		byDay[total.Day] = sum
	}
	tokens, audio := make([]int, days), make([]int, days)
	for i := range days {
		sum := byDay[today.AddDate(0, 0, i+1-days).Format(time.DateOnly)]
		tokens[i], audio[i] = sum.Input+sum.Output, sum.HeardMs+sum.SpokenMs
	}
	indent := max(ansi.StringWidth(w.Tokens), ansi.StringWidth(w.Audio)) + gap
	line := func(label string, values []int, format func(int) string) string {
		return label + strings.Repeat(" ", indent-ansi.StringWidth(label)) + bars(values) + "  " + fmt.Sprintf(w.Peak, format(slices.Max(values)))
	}
	lines := []string{line(w.Tokens, tokens, count), line(w.Audio, audio, clock)}
	from, to := today.AddDate(0, 0, 1-days).Format("01-02"), today.Format("01-02")
	if between := days - len(from) - len(to); between > 0 {
		lines = append(lines, strings.Repeat(" ", indent)+from+strings.Repeat(" ", between)+to)
	}
	return lines
}

func bars(values []int) string {
	steps, peak := []rune("▁▂▃▄▅▆▇█"), slices.Max(values)
	drawn := make([]rune, len(values))
	for i, value := range values {
		if drawn[i] = '·'; value > 0 {
			drawn[i] = steps[int(float64(value)/float64(peak)*float64(len(steps)-1))]
		}
	}
	return string(drawn)
}

func count(n int) string {
	if n == 0 {
		return "-"
	}
	return humanize.Comma(int64(n))
}

// clock never rounds a short word down to nothing.
func clock(ms int) string {
	switch seconds := max((ms+500)/1000, 1); {
	case ms <= 0:
		return "-"
	case seconds < 3600:
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
}
