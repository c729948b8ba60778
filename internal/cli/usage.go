package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/usage"
)

func usageCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON")
	return func(context.Context, []string) error {
		dirs, err := config.FindDirs()
		if err != nil {
			return err
		}
		totals, err := usage.Totals(dirs.Usage())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(append([]usage.Total{}, totals...))
		case len(totals) == 0:
			fmt.Println("No model has been called yet.")
			return nil
		}
		rows := [][]string{{"DAY", "MODEL", "CALLS", "TOKENS IN", "AUDIO IN", "CACHED", "TOKENS OUT", "AUDIO OUT"}}
		for _, total := range totals {
			row := []string{total.Day, total.Model}
			for _, n := range []int{total.Calls, total.Input, total.InputAudio, total.Cached, total.Output, total.OutputAudio} {
				row = append(row, strconv.Itoa(n))
			}
			rows = append(rows, row)
		}
		return printTable(os.Stdout, rows)
	}
}
