package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
	"qwenaudio/internal/transfer"
)

func choiceFlags(flags *pflag.FlagSet) *transfer.Choice {
	var choice transfer.Choice
	flags.StringSliceVar(&choice.Only, "only", nil, "take only these `PARTS`: "+strings.Join(transfer.SectionNames(), ", ")+", or SECTION/ID")
	flags.StringSliceVar(&choice.Skip, "skip", nil, "leave these `PARTS` out")
	return &choice
}

func configExportCommand(flags *pflag.FlagSet) action {
	choice := choiceFlags(flags)
	force := flags.Bool("force", false, "replace FILE if it is there")
	asJSON := flags.Bool("json", false, "with a FILE, print its path and what was left out as JSON")
	return func(_ context.Context, operands []string) error {
		if len(operands) > 1 {
			return wrongCallf("name one file, or none for standard output")
		}
		if err := choice.Check(); err != nil {
			return wrongCall{err}
		}
		settings, err := validConfig()
		if err != nil {
			return err
		}
		file, notes, err := transfer.Export(settings, *choice)
		if complain(strings.Join(notes, "\n")); err != nil {
			return err
		}
		content, err := file.Encode()
		path := strings.Join(operands, "")
		switch {
		case err != nil:
		case cmp.Or(path, "-") == "-" && isTerminal(os.Stdout):
			_, err = fmt.Print(plain.Text(string(content)))
		case cmp.Or(path, "-") == "-":
			_, err = os.Stdout.Write(content)
		default:
			if err = saveExport(path, content, *force); err == nil && *asJSON {
				err = printJSON(exportReport{path, append([]string{}, notes...)})
			}
		}
		return err
	}
}

type exportReport struct {
	File  string   `json:"file"`
	Notes []string `json:"notes"`
}

func saveExport(path string, content []byte, force bool) error {
	if force {
		return safefile.Replace(path, content)
	}
	err := safefile.Create(path, content)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already: --force replaces it", path)
	}
	return err
}
