package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/charmbracelet/x/term"

	"qwenaudio/internal/plain"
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
	buffered := bufio.NewWriter(to) // a table writes each cell by itself
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = plain.Line(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // the buffer keeps the error
	return buffered.Flush()
}

func isTerminal(file *os.File) bool { return term.IsTerminal(file.Fd()) }
