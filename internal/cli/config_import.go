package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/client"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/transfer"
	"qwenaudio/tui/theme"
)

type importReport struct {
	Changes []transfer.Change `json:"changes"`
	Applied bool              `json:"applied"`
}

// An importRun is one run of config import.
type importRun struct {
	choice                     *transfer.Choice
	yes, dryRun, share, asJSON bool
	file                       transfer.File
}

func configImportCommand(flags *pflag.FlagSet) action {
	r := importRun{choice: choiceFlags(flags)}
	flags.BoolVarP(&r.yes, "yes", "y", false, "write it without asking")
	flags.BoolVar(&r.dryRun, "dry-run", false, "show the preview, and write nothing")
	flags.BoolVar(&r.share, "share-secrets", false, "let the file's new endpoints and commands have this machine's secrets")
	flags.BoolVar(&r.asJSON, "json", false, "print JSON")
	return func(ctx context.Context, operands []string) (err error) {
		if len(operands) != 1 {
			return wrongCallf("name one file, or - for standard input")
		}
		if err := r.choice.Check(); err != nil {
			return wrongCall{err}
		}
		if r.file, err = readExport(operands[0]); err != nil {
			return err
		}
		_, plan, err := r.prepare(ctx)
		if err != nil {
			return err
		}
		if !r.asJSON {
			printPreview(plan.Changes)
		}
		applied := false
		if !r.dryRun && plan.Writes() {
			err = r.apply(ctx, plan)
			applied = err == nil
		}
		switch {
		case r.asJSON:
			return errors.Join(err, printJSON(importReport{plan.Changes, applied}))
		case applied:
			lang.Printf("\nImported. Settings take effect at the next start, and `qwenaudio memory undo` takes back a document or list.\n")
		case !plan.Writes():
			lang.Printf("\nThere is nothing to change.\n")
		}
		return err
	}
}

func readExport(path string) (transfer.File, error) {
	if path == "-" {
		return transfer.Read("standard input", os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return transfer.File{}, err
	}
	defer file.Close()
	return transfer.Read(path, file)
}

func (r importRun) prepare(ctx context.Context) (*config.Config, transfer.Plan, error) {
	settings, err := validConfig()
	if err != nil {
		return nil, transfer.Plan{}, err
	}
	plan, err := transfer.Prepare(ctx, settings, r.file, *r.choice)
	for _, name := range slices.Sorted(maps.Keys(r.file.Sections.Settings)) {
		chosen := slices.ContainsFunc(plan.Changes, func(c transfer.Change) bool { return c.Item == "settings/"+name })
		if problem := checkUse(config.Find(name), r.file.Sections.Settings[name]); chosen && problem != nil {
			err = errors.Join(err, fmt.Errorf("settings/%s %w", name, problem))
		}
	}
	if err != nil {
		return nil, plan, fmt.Errorf("nothing was written: %w", err)
	}
	return settings, plan, nil
}

func (r importRun) apply(ctx context.Context, shown transfer.Plan) error {
	var receivers []string
	for _, change := range shown.Changes {
		if len(change.Receives) > 0 {
			receivers = append(receivers, change.Item)
		}
	}
	if receivers != nil && !r.share {
		return fmt.Errorf("nothing was written, since this machine's secrets would go somewhere new: allow that with --share-secrets, or add --skip %s", strings.Join(receivers, ","))
	}
	if !r.yes && !confirm(ctx, "Import this?") {
		return errors.New("nothing was written: answer yes, or give --yes")
	}
	settings, plan, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	before, _ := json.Marshal(shown.Changes)
	if now, _ := json.Marshal(plan.Changes); !slices.Equal(before, now) {
		return errors.New("nothing was written, since your files changed after the preview: run it again")
	}
	if err := settings.CreateFiles(); err != nil {
		return err
	}
	if err := plan.Apply(ctx, transfer.Target{Dirs: settings.Dirs, Values: settings.Values, Memory: localKeeper(ctx, settings)}); err != nil {
		return fmt.Errorf("%w\nthe items before it were written; import again for the rest", err)
	}
	return nil
}

// localKeeper keeps this machine's memory, even if the settings name a gateway on another.
func localKeeper(ctx context.Context, settings *config.Config) keeper {
	gateway := client.Private(settings.Dirs)
	gateway.World.Settings, gateway.World.Environment = settings.Values, settings.Environment
	if _, err := gateway.Health(ctx); err != nil {
		return openFiles(settings)
	}
	return gateway
}

// printPreview puts the alerts last, next to the question, where no long diff can push them off the screen.
func printPreview(changes []transfer.Change) {
	var alerts []string
	alertLine := func(kind, text string) string { return "! " + theme.Pad(lang.Text(kind), 10) + "  " + plain.Line(text) }
	for _, change := range changes {
		fmt.Printf("%s  %s\n", theme.Pad(lang.Text(change.Action), 9), plain.Line(change.Item))
		for _, detail := range change.Details {
			if strings.IndexAny(detail, "+- ") != 0 { // a diff's lines are the file's own
				detail = lang.Text(detail)
			}
			fmt.Printf("             %s\n", strings.ReplaceAll(plain.Text(detail), "\n", " "))
		}
		for _, alert := range change.Alerts {
			alerts = append(alerts, alertLine(alert.Kind, change.Item+": "+lang.Text(alert.Text)))
		}
		if len(change.Receives) > 0 {
			alerts = append(alerts, alertLine("secret", lang.Sprintf("%s would be given %s", change.Item, strings.Join(change.Receives, ", "))))
		}
	}
	if alerts != nil {
		lang.Printf("\nCheck these:\n%s\n", strings.Join(alerts, "\n"))
	}
}
