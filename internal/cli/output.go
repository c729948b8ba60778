package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/tui/theme"
)

// printJSON writes value on one line.
func printJSON(value any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var line strings.Builder
	for _, r := range string(encoded) {
		if unicode.IsControl(r) { // JSON lets DEL and the C1 controls through, and terminals obey them
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err = fmt.Println(line.String())
	return err
}

// printTable writes rows in columns.
func printTable(to *os.File, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = plain.Line(cell)
		}
	}
	_, err := to.WriteString(columns(rows))
	return err
}

// columns lines the cells up by their width on the screen. A row's last cell widens no column.
func columns(rows [][]string) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			table.WriteString(theme.Pad(cell, widths[i]+2))
		}
		table.WriteString(row[len(row)-1] + "\n")
	}
	return table.String()
}

// headings are a table's first row, in the user's language.
func headings(names ...string) []string {
	for i, name := range names {
		names[i] = lang.Text(name)
	}
	return names
}

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }
