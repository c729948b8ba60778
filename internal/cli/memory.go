package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/memory"
)

func memoryCommands() []command {
	return append([]command{
		{"memory show", "[DOC]", "Show what is remembered. DOC is user, memory or assistant", memoryShowCommand},
		{"memory add", "[DOC] TEXT", "Remember a fact, or with `user` a standing direction", memoryAddCommand},
		{"memory replace", "[DOC] OLD NEW", "Replace a fragment that occurs once", memoryReplaceCommand},
		{"memory forget", "[DOC] TEXT", "Remove the entry that holds the text", memoryForgetCommand},
		{"memory erase", "[DOC] TEXT", "Erase an entry for good: from the history, notes and index too", memoryEraseCommand},
		{"memory search", "WORDS", "Search memory, lists, daily notes, conversations and tasks", memorySearchCommand},
		{"memory log", "", "Show each change, who made it and from which words", memoryLogCommand},
		{"memory undo", "[CHANGE]", "Undo a change; with no number, the last", memoryUndoCommand},
		{"memory tidy", "[DOC]", "Review a shorter form of a document", memoryTidyCommand},
		{"memory edit", "[DOC]", "Open a document in $EDITOR", memoryEditCommand},
	}, notesCommands()...)
}

// takeDocument parts the operands from the document's name, which may come before the last `texts` of them.
func takeDocument(operands []string, texts int) (name string, rest []string, err error) {
	if len(operands) == texts {
		return "", operands, nil
	}
	if name = memory.DocumentNamed(operands[0]); name == "" {
		err = wrongCallf("%q is not user, memory or assistant; put a text of several words in quotes", operands[0])
	}
	return name, operands[1:], err
}

func memoryShowCommand(flags *pflag.FlagSet) action {
	return memoryCall{most: 1, usage: "one document at most"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		name, _, err := takeDocument(operands, 0)
		if err != nil {
			return err
		}
		all, err := r.Memory(ctx)
		if err != nil {
			return err
		}
		if name != "" {
			all = api.Memory{Documents: slices.DeleteFunc(all.Documents, func(d api.Document) bool { return d.Name != name }), Lists: []api.List{}}
		}
		switch {
		case r.asJSON:
			err = printJSON(all)
		case name != "":
			fmt.Print(plain.Text(all.Documents[0].Content))
		default:
			printMemory(all)
		}
		return cmp.Or(err, reportProblems(all))
	})
}

func printMemory(all api.Memory) {
	var parts []string
	for _, document := range all.Documents {
		lines, heading := []string{lang.Sprintf("%s  %d of %d characters", document.Path, document.Used, document.Limit)}, ""
		for _, entry := range document.Entries {
			if entry.Heading != heading && entry.Heading != "" {
				lines = append(lines, "  "+entry.Heading+":")
			}
			lines, heading = append(lines, "  "+strings.ReplaceAll(entry.Text, "\n", "\n  ")+mark(entry.New, lang.Text("new"))), entry.Heading
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	for _, list := range all.Lists {
		parts = append(parts, strings.Join(append([]string{lang.Sprintf("%s  %d of %d items", list.Name, len(list.Items), list.Limit)}, list.Items...), "\n  - "))
	}
	fmt.Println(plain.Text(strings.Join(parts, "\n\n")))
}

func mark(is bool, what string) string {
	if !is {
		return ""
	}
	return "  (" + what + ")"
}

// reportProblems fails if something could not be read at all.
func reportProblems(all api.Memory) (err error) {
	for _, document := range append(all.Documents, api.Document{Problem: all.Problem}) {
		if complain(document.Problem); document.Problem != "" && document.Content == "" {
			err = errReported
		}
	}
	return err
}

func memoryAddCommand(flags *pflag.FlagSet) action {
	return memoryCall{least: 1, most: 2, usage: "the text to remember, in quotes"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		name, text, err := takeDocument(operands, 1)
		if err != nil {
			return err
		}
		return r.report(r.EditMemory(ctx, api.MemoryEdit{Document: name, New: text[0]}))
	})
}

func memoryReplaceCommand(flags *pflag.FlagSet) action {
	line := flags.Int("line", 0, "take the fragment on line `N`, if it occurs more than once")
	return memoryCall{least: 2, most: 3, usage: "the old text and the new, each in quotes"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		name, texts, err := takeDocument(operands, 2)
		if err != nil {
			return err
		}
		if strings.TrimSpace(texts[0]) == "" {
			return wrongCallf("the old text is empty: to add, use `qwenaudio memory add`")
		}
		if name == "" {
			found, err := r.entriesWith(ctx, "", texts[0], *line)
			if err != nil {
				return err
			}
			if found = slices.DeleteFunc(found, func(f finding) bool { return f.List != "" }); len(found) > 0 {
				name = found[0].Document
			}
			if slices.ContainsFunc(found, func(f finding) bool { return f.Document != name }) {
				return severalFound(found)
			}
		}
		return r.report(r.EditMemory(ctx, api.MemoryEdit{Document: name, Old: texts[0], New: texts[1], Line: *line}))
	})
}

func memoryForgetCommand(flags *pflag.FlagSet) action {
	line := flags.Int("line", 0, "take the entry on line `N`, if several hold the text")
	return memoryCall{least: 1, most: 2, usage: "some words of the entry, in quotes"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		entry, err := r.oneEntry(ctx, operands, *line)
		if err != nil {
			return err
		}
		if entry.Document+entry.List == "" {
			return fmt.Errorf("no entry holds %q", entry.Text)
		}
		return r.report(r.EditMemory(ctx, entry.removal()))
	})
}

func memoryEraseCommand(flags *pflag.FlagSet) action {
	line := flags.Int("line", 0, "take the entry on line `N`, if several hold the text")
	yes := flags.BoolP("yes", "y", false, "do not ask first")
	return memoryCall{least: 1, most: 2, usage: "some words of the entry, in quotes"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		entry, err := r.oneEntry(ctx, operands, *line)
		if err != nil {
			return err
		}
		if !*yes && !confirm(ctx, fmt.Sprintf("Erase %q from memory, its history, the daily notes and the index? This cannot be undone.", entry.Text)) {
			return fmt.Errorf("%q was not erased: that cannot be undone, so it needs a yes or --yes", entry.Text)
		}
		erasure, err := r.EraseMemory(ctx, entry.removal())
		if err != nil {
			return err
		}
		for _, c := range erasure.Conversations {
			complain(fmt.Sprintf("a stored conversation still holds it: `qwenaudio conversations delete %s` removes that", plain.Line(c.ID)))
		}
		if r.asJSON {
			return printJSON(entry)
		}
		lang.Printf("Erased: %s\n", plain.Line(entry.Text))
		return nil
	})
}

// report prints what a change did.
func (r memoryRun) report(change api.MemoryChange, err error) error {
	switch {
	case err != nil:
		return err
	case r.asJSON:
		return printJSON(change)
	case change.ID == 0:
		lang.Printf("Nothing changed.\n")
	default:
		lang.Printf("Change %d to %s:\n", change.ID, plain.Line(placeName(change.Document, change.List)))
		printLines(change)
	}
	return nil
}

func placeName(document, list string) string {
	if list != "" {
		return lang.Sprintf("the list %s", list)
	}
	return strings.ToUpper(document) + ".md"
}

func printLines(change api.MemoryChange) {
	for _, line := range change.Removed {
		fmt.Println("  -", plain.Line(strings.TrimPrefix(line, "- ")))
	}
	for _, line := range change.Added {
		fmt.Println("  +", plain.Line(strings.TrimPrefix(line, "- ")))
	}
}
