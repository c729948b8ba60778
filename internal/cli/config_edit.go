package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"qwenaudio/agent/backend"
	"qwenaudio/config"
	"qwenaudio/internal/plain"
	"qwenaudio/session/realtime"
)

func configGetCommand(flags *pflag.FlagSet) action {
	asJSON := flags.Bool("json", false, "print JSON, with where it comes from")
	return func(_ context.Context, operands []string) error {
		if len(operands) != 1 {
			return wrongCallf("name one setting")
		}
		settings, err := readConfig()
		if err != nil {
			return err
		}
		setting := config.Find(operands[0])
		if setting == nil {
			_, _, err := config.Prepare(operands[0], "?", "")
			return wrongCall{cmp.Or(err, fmt.Errorf("%s is not one of our settings", operands[0]))}
		}
		switch explained := settings.ExplainOne(setting); {
		case explained.Problem != "":
			return errors.New(explained.Problem)
		case *asJSON:
			return printJSON(explained)
		default:
			_, err = fmt.Println(plain.Line(explained.Value))
			return err
		}
	}
}

func configSetCommand(flags *pflag.FlagSet) action {
	model := flags.String("realtime-model", "", "set the cloud voice's model to `ID`")
	flags.SetInterspersed(false) // a value may begin with a dash
	return func(_ context.Context, operands []string) (err error) {
		if slices.ContainsFunc(operands, func(operand string) bool { return isOptionOf(flags, operand) }) {
			return wrongCallf("options go before the key; to save one as a value, write KEY=VALUE")
		}
		if flags.Changed("realtime-model") && len(operands) == 0 {
			if realtime.ProviderOf(*model) == "" {
				return wrongCallf("%q is not a model that we know: `qwenaudio config set %s ID` takes any", *model, config.RealtimeModel.Name)
			}
			operands = []string{config.RealtimeModel.Name, *model}
		}
		if len(operands) == 1 {
			key, value, assigns := strings.Cut(operands[0], "=")
			if _, _, err := config.Prepare(key, "?", ""); config.Find(key) == nil && err != nil {
				return wrongCall{err}
			}
			if !assigns {
				if value, err = readValue(key); err != nil {
					return err
				}
			}
			operands = []string{key, value}
		}
		if len(operands) != 2 {
			return wrongCallf("give a key and one value, in quotes if it has spaces")
		}
		if strings.TrimSpace(operands[1]) == "" {
			return wrongCallf("the value is empty: `qwenaudio config unset KEY` removes a setting")
		}
		return changeSetting(operands[0], operands[1])
	}
}

func isOptionOf(flags *pflag.FlagSet, operand string) bool {
	name, _, _ := strings.Cut(operand, "=")
	long, isLong := strings.CutPrefix(name, "--")
	return operand == "-h" || isLong && flags.Lookup(long) != nil
}

func configUnsetCommand(*pflag.FlagSet) action {
	return func(_ context.Context, operands []string) error {
		if len(operands) != 1 {
			return wrongCallf("name one setting")
		}
		return changeSetting(operands[0], "")
	}
}

func changeSetting(key, value string) error {
	settings, err := readConfig()
	if err != nil {
		return err
	}
	if _, present := settings.Environment[key]; value == "" && !present && config.Find(key) == nil {
		if nearest := config.Nearest(key); nearest != "" {
			return wrongCallf("%s is not a setting: did you mean %s?", key, nearest)
		}
	}
	notes, err := saveSetting(settings, key, value)
	for _, note := range notes {
		complain(note)
	}
	return err
}

// saveSetting writes one value, or removes it if it is empty, and returns what the user should know of the effect.
func saveSetting(settings *config.Config, key, value string) (notes []string, err error) {
	asked, notNumber := strconv.Atoi(value)
	if key, value, err = config.Prepare(key, value, "."); err != nil {
		return nil, wrongCall{err}
	}
	setting := config.Find(key)
	if err := checkUse(setting, value); err != nil {
		return nil, wrongCallf("%s %w", key, err)
	}
	if err := settings.CreateFiles(); err != nil {
		return nil, err
	}
	if err := config.Write(settings.Dirs, config.Changes{key: value}); err != nil {
		return nil, err
	}
	if saved, err := strconv.Atoi(value); notNumber == nil && err == nil && saved != asked {
		notes = append(notes, fmt.Sprintf("%d is out of range, so %s is set to %d", asked, key, saved))
	}
	settings = settings.Reload()
	if world := worldOf(settings); setting == config.Backend && value != "" && !world.Off() {
		if _, err := backend.Choose(world, value); err != nil {
			notes = append(notes, fmt.Sprintf("the file is changed, but %v", err))
		}
	}
	if place := settings.Overrider(key); place != "" {
		notes = append(notes, fmt.Sprintf("the file is changed, but %s is also set in %s, which wins", key, place))
	}
	if setting == nil && value != "" {
		notes = append(notes, fmt.Sprintf("%s is not one of our settings, so only agents and tool servers can read it", key))
	}
	return notes, nil
}

func configEditCommand(*pflag.FlagSet) action {
	return func(context.Context, []string) error {
		settings, err := readConfig()
		if err == nil {
			err = settings.CreateFiles()
		}
		if err == nil {
			err = openInEditor(settings.Dirs.File())
		}
		if err == nil {
			_, err = openConfig()
		}
		return err
	}
}
