package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/memory"
)

func notesCommands() []command {
	items := memoryCall{least: 2, most: -1, usage: "the list, and then its items"}
	whole := memoryCall{least: 1, most: 1, usage: "one list's name"}
	return []command{
		{"notes list", "", "Show the named lists", notesListCommand},
		{"notes show", "LIST", "Show a list's items", func(flags *pflag.FlagSet) action { return whole.action(flags, showList) }},
		{"notes add", "LIST ITEM...", "Add items to a list, which is made if need be", listCommand("add", items)},
		{"notes remove", "LIST ITEM...", "Remove items from a list", listCommand("remove", items)},
		{"notes clear", "LIST", "Empty a list", listCommand("clear", whole)},
		{"notes drop", "LIST", "Delete a list", listCommand("drop", whole)},
	}
}

func (r memoryRun) lists(ctx context.Context) ([]api.List, error) {
	all, err := r.Memory(ctx)
	if all.Problem != "" {
		err = errors.New(all.Problem)
	}
	return all.Lists, err
}

func notesListCommand(flags *pflag.FlagSet) action {
	return memoryCall{}.action(flags, func(ctx context.Context, r memoryRun, _ []string) error {
		lists, err := r.lists(ctx)
		switch {
		case err != nil:
			return err
		case r.asJSON:
			return printJSON(lists)
		case len(lists) == 0:
			lang.Printf("There is no list yet. `qwenaudio notes add LIST ITEM` makes one.\n")
			return nil
		}
		rows := [][]string{headings("ITEMS", "LIST")}
		for _, list := range lists {
			rows = append(rows, []string{strconv.Itoa(len(list.Items)), list.Name})
		}
		return printTable(os.Stdout, rows)
	})
}

func showList(ctx context.Context, r memoryRun, operands []string) error {
	lists, err := r.lists(ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, list := range lists {
		names = append(names, list.Name)
	}
	at, result := memory.FindList(names, operands[0])
	switch {
	case at < 0:
		return listTrouble(operands[0], result)
	case r.asJSON:
		return printJSON(lists[at])
	}
	for _, item := range lists[at].Items {
		fmt.Println(plain.Line(item))
	}
	return nil
}

func listCommand(verb string, call memoryCall) func(*pflag.FlagSet) action {
	return func(flags *pflag.FlagSet) action {
		return call.action(flags, func(ctx context.Context, r memoryRun, operands []string) error {
			result, err := r.ChangeList(ctx, api.ListRequest{Action: verb, List: operands[0], Items: operands[1:]})
			if err != nil {
				return err
			}
			if r.asJSON {
				err = printJSON(result)
			} else {
				printListResult(verb, result)
			}
			return errors.Join(err, listTrouble(operands[0], result))
		})
	}
}

func printListResult(verb string, result api.ListResult) {
	say := func(format string, items []string) {
		if len(items) > 0 {
			fmt.Println(plain.Line(lang.Sprintf(format, result.List, strings.Join(items, ", "))))
		}
	}
	say("Added to %s: %s", result.Added)
	say("Already on %s: %s", result.Duplicates)
	say("Removed from %s: %s", result.Removed)
	if verb == "drop" && result.Status == memory.ListOK {
		lang.Printf("Deleted %s\n", plain.Line(result.List))
	}
}

// listTrouble words whatever was not done, or is nil.
func listTrouble(name string, result api.ListResult) error {
	var troubles []error
	switch known := strings.Join(result.Candidates, ", "); {
	case result.List == "" && known == "":
		return fmt.Errorf("there is no list %q", name)
	case result.List == "":
		return fmt.Errorf("no list is called %q: name one of %s", name, known)
	case len(result.NotAdded) > 0:
		troubles = append(troubles, fmt.Errorf("%s; not added: %s", memory.ListLimits, strings.Join(result.NotAdded, ", ")))
	case len(result.NotFound) > 0:
		troubles = append(troubles, fmt.Errorf("not on %s: %s", result.List, strings.Join(result.NotFound, ", ")))
	}
	for _, unclear := range result.Ambiguous {
		troubles = append(troubles, fmt.Errorf("%q could be %s", unclear.Text, strings.Join(unclear.Candidates, " or ")))
	}
	return errors.Join(troubles...)
}
