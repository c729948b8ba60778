package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/internal/usage"
)

const (
	usualDays = 30
	mostDays  = 36_500
	chartDays = 50 // as many as fit beside its labels in 80 columns
)

func usageCommand(flags *pflag.FlagSet) action {
	days := flags.Int("days", usualDays, "show the last `N` days, rather than 30")
	asJSON := flags.Bool("json", false, "print JSON, of all days unless --days is given")
	return func(context.Context, []string) error {
		if *days < 1 || *days > mostDays {
			return wrongCallf("--days must be from 1 to %d", mostDays)
		}
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		all, err := usage.Totals(dirs.Usage())
		today := time.Now()
		switch recent := usage.Last(all, *days, today); {
		case err != nil:
			return err
		case *asJSON && flags.Changed("days"):
			return printJSON(append([]usage.Total{}, recent...))
		case *asJSON:
			return printJSON(append([]usage.Total{}, all...))
		case len(all) == 0:
			lang.Printf("No model has been called yet.\n")
		case len(recent) == 0:
			lang.Printf("No model has been called since %s. --days N looks further back.\n", all[len(all)-1].Day)
		default:
			table, chart := usage.Table(recent, usage.Headings(), screenWidth()), usage.Chart(recent, usage.Headings(), min(*days, chartDays), today)
			fmt.Printf("%s\n\n%s\n", strings.Join(table, "\n"), strings.Join(chart, "\n"))
		}
		return nil
	}
}

// screenWidth is 0 if standard output is not a terminal.
func screenWidth() int {
	width, _, _ := term.GetSize(os.Stdout.Fd())
	return width
}
