package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/logging"
	"qwenaudio/internal/models"
	"qwenaudio/internal/plain"
	"qwenaudio/memory"
	"qwenaudio/session"
	"qwenaudio/session/local"
)

// A shelf is the user's model directory, and what the settings ask of it.
type shelf struct {
	store  *models.Store
	choice models.Choice
	values config.Values
}

func openShelf() (shelf, error) {
	settings, err := openConfig()
	if err != nil {
		return shelf{}, err
	}
	output := logging.Lines(newLog("cli", settings.Values, nil), "installer.output")
	return shelf{local.Store(settings.Values, output), local.Choice(settings.Values, config.Locale()), settings.Values}, nil
}

// systemPrompt is what a new model is timed on.
func systemPrompt(values config.Values) string {
	documents, _ := memory.Read(memory.PathsOf(values)) // the first turn reports what is wrong with them
	return session.Instructions(documents)
}

func modelsListCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(context.Context, []string) error {
		s, err := openShelf()
		if err != nil {
			return err
		}
		listing := s.store.List(s.choice)
		if *asJSON {
			return printJSON(listing)
		}
		sets := [][]string{headings("SET", "SIZE", "STATE", "ABOUT")}
		for _, offer := range listing.Sets {
			state := installState(offer.Installed, offer.InUse)
			if offer.Recommended {
				state = strings.TrimPrefix(state+", "+lang.Text("recommended"), "-, ")
			}
			sets = append(sets, []string{offer.Set, size(offer.Size), state, lang.Text(offer.Summary)})
		}
		if err := printTable(os.Stdout, sets); err != nil {
			return err
		}
		fmt.Println()
		return printParts(os.Stdout, listing.Parts)
	}
}

func printParts(to *os.File, parts []models.Part) error {
	rows := [][]string{headings("PART", "KIND", "SIZE", "STATE", "LICENCE", "FROM")}
	for _, part := range parts {
		rows = append(rows, []string{part.Name, lang.Text(string(part.Kind)), size(part.Size), installState(part.Installed, part.InUse), cmp.Or(lang.Text(part.Licence), "?"), part.Source})
	}
	return printTable(to, rows)
}

func installState(installed, inUse bool) string {
	switch {
	case installed && inUse:
		return lang.Text("in use")
	case installed:
		return lang.Text("installed")
	}
	return "-"
}

func size(bytes int64) string {
	if bytes <= 0 {
		return "?"
	}
	return models.FormatSize(bytes)
}

func modelsRemoveCommand(*pflag.FlagSet) action {
	return func(ctx context.Context, names []string) error {
		if len(names) == 0 {
			return wrongCallf("name the set or model to delete")
		}
		s, err := openShelf()
		if err != nil {
			return err
		}
		for _, name := range names {
			removal, err := s.store.Remove(ctx, name, s.choice)
			if err != nil {
				return err
			}
			if len(removal.Removed) > 0 {
				lang.Printf("Deleted %s, which frees %s.\n", plain.Line(strings.Join(removal.Removed, ", ")), models.FormatSize(removal.Freed))
			}
			if len(removal.Kept) > 0 {
				lang.Printf("Kept %s, which another set needs.\n", plain.Line(strings.Join(removal.Kept, ", ")))
			}
		}
		return nil
	}
}
