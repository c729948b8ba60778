package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"qwenaudio/internal/api"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/memory/recall"
	"qwenaudio/tui/theme"
)

const minuteLayout = "2006-01-02 15:04"

func conversationCommands() []command {
	return []command{
		{"conversations list", "", "List the stored conversations", conversationsListCommand},
		{"conversations search", "WORDS", "Search conversations, daily notes and task results", conversationsSearchCommand},
		{"conversations show", "ID", "Print a conversation", conversationsShowCommand},
		{"conversations export", "ID", "Write a conversation as Markdown, with its sources", conversationsExportCommand},
		{"conversations delete", "ID...", "Delete conversations for good", conversationsDeleteCommand},
	}
}

// withConversation is with, for an action on one conversation.
func (f *gatewayFlags) withConversation(run func(context.Context, *client.Gateway, string) error) action {
	return f.with(func(ctx context.Context, gateway *client.Gateway, ids []string) error {
		if len(ids) != 1 || ids[0] == "" {
			return wrongCallf("name one conversation: `qwenaudio conversations` lists them")
		}
		return run(ctx, gateway, ids[0])
	})
}

func conversationsListCommand(flags *pflag.FlagSet) action {
	f := newGatewayFlags(flags)
	return f.with(func(ctx context.Context, gateway *client.Gateway, _ []string) error {
		list, err := gateway.Conversations(ctx)
		switch {
		case err != nil:
			return err
		case f.json:
			return printJSON(list)
		case len(list) == 0:
			lang.Fprintf(os.Stderr, "No conversation is stored.\n")
			return nil
		}
		rows := [][]string{headings("ID", "UPDATED", "TURNS", "FIRST WORDS")}
		for _, c := range list {
			rows = append(rows, []string{c.ID, time.UnixMilli(c.UpdatedAt).Format(minuteLayout), strconv.Itoa(c.Turns), c.Title})
		}
		return printTable(os.Stdout, rows)
	})
}

func conversationsSearchCommand(flags *pflag.FlagSet) action {
	var search api.Search
	flags.StringVar(&search.From, "from", "", "only from this `DAY` on, as YYYY-MM-DD")
	flags.StringVar(&search.To, "to", "", "only up to and including this `DAY`")
	flags.StringVar(&search.Kind, "kind", "", "only this `KIND`: conversation, note or task")
	flags.IntVarP(&search.Limit, "limit", "n", 10, "print at most `N` passages")
	f := newGatewayFlags(flags)
	return f.with(func(ctx context.Context, gateway *client.Gateway, words []string) error {
		search.Words = strings.Join(words, " ")
		if err := recall.Check(search); err != nil {
			return wrongCall{err}
		}
		found, err := gateway.Search(ctx, search)
		for _, warning := range found.Warnings {
			complain(warning)
		}
		switch {
		case err != nil:
			return err
		case f.json:
			return printJSON(found.Results)
		case len(found.Results) == 0:
			lang.Fprintf(os.Stderr, "Nothing matches.\n")
		}
		for _, passage := range found.Results {
			printRecollection(passage)
		}
		return nil
	})
}

func printRecollection(passage api.Recollection) {
	where, layout := passage.Source, minuteLayout
	if passage.Kind == api.InNote {
		where, layout = where+":"+passage.Place+"  "+passage.Title, time.DateOnly
	}
	fmt.Printf("%s  %s %s\n", time.UnixMilli(passage.At).Format(layout), lang.Text(plain.Line(passage.Kind)), plain.Line(where))
	fmt.Printf("  %s\n\n", strings.ReplaceAll(plain.Text(passage.Text), "\n", "\n  "))
}

func conversationsShowCommand(flags *pflag.FlagSet) action {
	f := newGatewayFlags(flags)
	return f.withConversation(func(ctx context.Context, gateway *client.Gateway, id string) error {
		transcript, err := gateway.Transcript(ctx, id)
		if err != nil {
			return err
		}
		if f.json {
			return printJSON(transcript)
		}
		for _, message := range transcript.Messages {
			printStoredMessage(message)
		}
		return nil
	})
}

func printStoredMessage(message api.Message) {
	speaker, lines := lang.Text("qwen"), []string{message.Content}
	if message.Role == api.User {
		speaker = lang.Text("you")
	}
	if len(message.Attachments) > 0 {
		lines = append(lines, lang.Sprintf("attached: %s", strings.Join(message.Attachments, ", ")))
	}
	if message.Interrupted {
		lines = append(lines, lang.Text("(interrupted)"))
	}
	for _, source := range message.Citations {
		lines = append(lines, fmt.Sprintf("[%d] %s  %s", source.Number, source.Title, source.URL))
	}
	fmt.Printf("%s  %s\n\n", theme.Pad(speaker, 4), strings.ReplaceAll(plain.Text(strings.Join(lines, "\n")), "\n", "\n      "))
}

func conversationsExportCommand(flags *pflag.FlagSet) action {
	out := flags.StringP("out", "o", "", "write a new `FILE` instead of standard output")
	f := newGatewayFlags(flags)
	return f.withConversation(func(ctx context.Context, gateway *client.Gateway, id string) error {
		markdown, err := gateway.ExportConversation(ctx, id)
		if err == nil && *out != "" {
			err = safefile.Create(*out, []byte(markdown))
		}
		switch {
		case errors.Is(err, fs.ErrExist):
			return fmt.Errorf("%s is there already: remove it, or give --out another name", *out)
		case err != nil:
			return err
		case f.json:
			return printJSON(struct {
				ID       string `json:"id"`
				Markdown string `json:"markdown"`
			}{id, markdown})
		case *out == "":
			_, err = fmt.Print(plain.Text(markdown))
		}
		return err
	})
}

func conversationsDeleteCommand(flags *pflag.FlagSet) action {
	f := newGatewayFlags(flags)
	return f.with(func(ctx context.Context, gateway *client.Gateway, ids []string) (failures error) {
		if len(ids) == 0 || slices.Contains(ids, "") {
			return wrongCallf("name the conversations to delete: `qwenaudio conversations` lists them")
		}
		deleted := []string{}
		for _, id := range ids {
			if err := gateway.DeleteConversation(ctx, id); err != nil {
				failures = errors.Join(failures, err)
			} else if deleted = append(deleted, id); !f.json {
				lang.Printf("Deleted %s\n", plain.Line(id))
			}
		}
		if f.json {
			return errors.Join(failures, printJSON(struct {
				Deleted []string `json:"deleted"`
			}{deleted}))
		}
		return failures
	})
}
