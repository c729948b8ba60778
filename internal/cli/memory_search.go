package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

// A finding is an entry of a document, or an item of a list.
type finding struct {
	Document string `json:"document,omitempty"`
	List     string `json:"list,omitempty"`
	Line     int    `json:"line,omitempty"`
	Text     string `json:"text"`
}

func (f finding) removal() api.MemoryEdit {
	return api.MemoryEdit{Document: f.Document, List: f.List, Old: f.Text, Line: f.Line}
}

func (f finding) place() string {
	if f.List != "" {
		return f.List
	}
	return fmt.Sprintf("%s:%d", placeName(f.Document, ""), f.Line)
}

func findings(all api.Memory, wanted func(finding) bool) []finding {
	found := []finding{}
	for _, document := range all.Documents {
		for _, entry := range document.Entries {
			found = append(found, finding{Document: document.Name, Line: entry.Line, Text: entry.Text})
		}
	}
	for _, list := range all.Lists {
		for _, item := range list.Items {
			found = append(found, finding{List: list.Name, Text: item})
		}
	}
	return slices.DeleteFunc(found, func(f finding) bool { return !wanted(f) })
}

func folded(text string) string { return strings.ToLower(plain.Line(text)) }

// entriesWith looks in the named document, or else everywhere but ASSISTANT.md.
func (r memoryRun) entriesWith(ctx context.Context, document, text string, line int) ([]finding, error) {
	all, err := r.Memory(ctx)
	return findings(all, func(f finding) bool {
		within := f.Document == document && document != "" || document == "" && f.Document != api.AssistantDocument
		return within && (line == 0 || f.Line == line) && strings.Contains(folded(f.Text), folded(text))
	}), err
}

// oneEntry is the entry that the operands mean. If there is none, it has their text and no place.
func (r memoryRun) oneEntry(ctx context.Context, operands []string, line int) (finding, error) {
	name, text, err := takeDocument(operands, 1)
	if err != nil {
		return finding{}, err
	}
	if folded(text[0]) == "" {
		return finding{}, wrongCallf("the text is empty")
	}
	found, err := r.entriesWith(ctx, name, text[0], line)
	whole := slices.DeleteFunc(slices.Clone(found), func(f finding) bool {
		return strings.TrimLeft(folded(f.Text), "-*+ ") != strings.TrimLeft(folded(text[0]), "-*+ ")
	})
	switch {
	case err == nil && len(found) == 0 && line != 0:
		return finding{}, fmt.Errorf("no entry on line %d holds %q", line, text[0])
	case err != nil || len(found) == 0:
		return finding{Text: text[0]}, err
	case len(whole) == 1:
		return whole[0], nil
	case len(found) == 1:
		return found[0], nil
	}
	return finding{}, severalFound(found)
}

func severalFound(found []finding) error {
	lines := []string{"several entries hold that text: quote more of it, name the document, or give --line"}
	for _, f := range found[:min(len(found), 10)] {
		lines = append(lines, "  "+f.place()+"  "+plain.Clip(plain.Line(f.Text), 100))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func memorySearchCommand(flags *pflag.FlagSet) action {
	return memoryCall{least: 1, most: -1, usage: "the words to search for", launch: true}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		query := strings.Join(operands, " ")
		words := strings.Fields(folded(query))
		if len(words) == 0 {
			return wrongCallf("give the words to search for")
		}
		all, err := r.Memory(ctx)
		if err != nil {
			return err
		}
		entries := findings(all, func(f finding) bool {
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(folded(f.List+" "+f.Text), word) })
		})
		past, err := r.Search(ctx, api.Search{Words: query})
		complain(strings.Join(past.Warnings, "\n"))
		if r.asJSON {
			return errors.Join(err, printJSON(struct {
				Entries []finding          `json:"entries"`
				Results []api.Recollection `json:"results"`
			}{entries, append([]api.Recollection{}, past.Results...)}))
		}
		return errors.Join(err, printFindings(entries, past.Results))
	})
}

func printFindings(entries []finding, past []api.Recollection) error {
	var rows [][]string
	for _, entry := range entries {
		rows = append(rows, []string{entry.place(), strings.TrimPrefix(entry.Text, "- ")})
	}
	for _, passage := range past {
		place := fmt.Sprintf("%s %s %s", time.UnixMilli(passage.At).Format(time.DateOnly), lang.Text(passage.Kind), passage.Source)
		rows = append(rows, []string{place, plain.Clip(plain.Line(passage.Text), 200)})
	}
	if len(rows) == 0 {
		lang.Fprintf(os.Stderr, "Nothing was found.\n")
	}
	return printTable(os.Stdout, rows)
}
