package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/models"
	"qwenaudio/internal/plain"
	"qwenaudio/internal/uninstall"
	"qwenaudio/tui/theme"
)

func uninstallCommand(flags *pflag.FlagSet) action {
	dryRun := flags.Bool("dry-run", false, "list what would be removed and kept, and change nothing")
	asJSON := flags.Bool("json", false, "print JSON")
	return func(ctx context.Context, _ []string) error {
		if flags.Changed("assistant") {
			return wrongCallf("uninstall is for all assistants at once, since they share the models: leave out --assistant")
		}
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		plan := uninstall.Survey(dirs)
		if !*dryRun {
			if plan, err = plan.Execute(ctx); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(struct {
				DryRun bool `json:"dryRun"`
				uninstall.Plan
			}{*dryRun, plan})
		}
		return printUninstall(plan, *dryRun)
	}
}

func printUninstall(plan uninstall.Plan, dryRun bool) error {
	var rows [][]string
	var total int64
	for _, item := range plan.Removed {
		rows = append(rows, []string{"", models.FormatSize(item.Size), theme.Path(item.Path)})
		total += item.Size
	}
	switch {
	case rows == nil:
		lang.Printf("There is nothing to remove.\n")
	case dryRun:
		lang.Printf("This would be removed, which frees %s:\n", models.FormatSize(total))
	default:
		lang.Printf("This was removed, which frees %s:\n", models.FormatSize(total))
	}
	if err := printTable(os.Stdout, rows); err != nil {
		return err
	}
	if len(plan.Kept) > 0 {
		lang.Printf("\nYour own files are kept:\n")
	}
	for _, path := range plan.Kept {
		fmt.Println("  " + plain.Line(theme.Path(path)))
	}
	lang.Printf("\nTo remove the program itself, run: %s\n", plain.Line(plan.RemoveProgram))
	return nil
}
