package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
)

func memoryLogCommand(flags *pflag.FlagSet) action {
	limit := flags.UintP("limit", "n", 0, "show only the last `N` changes")
	diff := flags.Bool("diff", false, "show each change as a unified diff")
	return memoryCall{}.action(flags, func(ctx context.Context, r memoryRun, _ []string) error {
		all, err := r.MemoryChanges(ctx)
		if err != nil {
			return err
		}
		changes := all[:min(uint(len(all)), cmp.Or(*limit, uint(len(all))))]
		if r.asJSON {
			return printJSON(changes)
		}
		if len(changes) == 0 {
			lang.Printf("Memory has not changed yet.\n")
		}
		for _, change := range changes {
			printChange(change, *diff)
		}
		if len(changes) == len(all) || !all[len(changes)].New {
			_ = r.SeeMemory(ctx) // an agent may look, but its look is not the user's
		}
		return nil
	})
}

func printChange(change api.MemoryChange, diff bool) {
	lang.Printf("%d  %s  %s  by %s%s%s%s\n", change.ID, time.UnixMilli(change.At).Format(minuteLayout),
		plain.Line(placeName(change.Document, change.List)), lang.Text(plain.Line(change.Author)),
		mark(change.Undoes != 0, lang.Sprintf("undoes %d", change.Undoes)), mark(change.Undone, lang.Text("undone")), mark(change.New, lang.Text("new")))
	if change.Words != "" {
		lang.Printf("  from “%s”\n", plain.Line(change.Words))
	}
	if diff {
		fmt.Println(plain.Text(change.Diff))
	} else {
		printLines(change)
	}
}

func memoryUndoCommand(flags *pflag.FlagSet) action {
	return memoryCall{most: 1, usage: "one change's number"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		if len(operands) == 1 {
			id, err := strconv.Atoi(operands[0])
			if err != nil {
				return wrongCallf("%q is not a change's number: `qwenaudio memory log` shows them", operands[0])
			}
			return r.report(r.UndoMemory(ctx, id))
		}
		changes, err := r.MemoryChanges(ctx)
		// Undoing again goes further back, rather than to and fro.
		last := slices.IndexFunc(changes, func(c api.MemoryChange) bool { return !c.Undone && c.Undoes == 0 })
		if last < 0 {
			return cmp.Or(err, errors.New("there is no change to undo"))
		}
		return r.report(r.UndoMemory(ctx, changes[last].ID))
	})
}

func memoryTidyCommand(flags *pflag.FlagSet) action {
	yes := flags.BoolP("yes", "y", false, "write it without asking")
	return memoryCall{most: 1, usage: "one document at most", launch: true}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		name, _, err := takeDocument(operands, 0)
		if err != nil {
			return err
		}
		tidying, err := r.ProposeTidying(ctx, cmp.Or(name, api.MemoryDocument))
		switch {
		case err != nil:
			return err
		case *yes:
			return r.report(r.AcceptTidying(ctx, tidying))
		case r.asJSON:
			return printJSON(tidying)
		}
		fmt.Print(plain.Text(tidying.Diff))
		if !confirm(ctx, "Write this? It can be undone.") {
			lang.Fprintf(os.Stderr, "Nothing was written.\n")
			return nil
		}
		return r.report(r.AcceptTidying(ctx, tidying))
	})
}

func memoryEditCommand(flags *pflag.FlagSet) action {
	return memoryCall{most: 1, usage: "one document at most"}.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
		name, _, err := takeDocument(operands, 0)
		if err != nil {
			return err
		}
		if r.remote {
			return errors.New("the files of another gateway cannot be opened here: use `qwenaudio memory add` or `replace`")
		}
		name = cmp.Or(name, api.MemoryDocument)
		all, err := r.Memory(ctx)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(all.Documents, func(d api.Document) bool { return d.Name == name })
		before, err := r.MemoryChanges(ctx)
		if err == nil {
			err = openInEditor(all.Documents[at].Path)
		}
		if err != nil {
			return err
		}
		changes, err := r.MemoryChanges(ctx)
		made := changes[:max(len(changes)-len(before), 0)]
		if at = slices.IndexFunc(made, func(c api.MemoryChange) bool { return c.Document == name }); at < 0 {
			return r.report(api.MemoryChange{}, err)
		}
		return r.report(made[at], nil)
	})
}
