package keys

import "slices"

// A Command is typed after a slash.
type Command struct {
	Name    string
	Aliases []string
}

// The names of the commands.
const (
	HelpCommand      = "help"
	QuietCommand     = "quiet"
	MuteCommand      = "mute"
	NewCommand       = "new"
	CopyCommand      = "copy"
	ModelsCommand    = "models"
	KeysCommand      = "keys"
	InterruptCommand = "interrupt"
	ExitCommand      = "exit"
)

// Commands returns every command, in the order of the help page.
func Commands() []Command {
	return []Command{
		{HelpCommand, []string{"h"}},
		{QuietCommand, nil},
		{MuteCommand, []string{"m"}},
		{NewCommand, nil},
		{CopyCommand, nil},
		{ModelsCommand, nil},
		{KeysCommand, nil},
		{InterruptCommand, []string{"x"}},
		{ExitCommand, []string{"quit", "q"}},
	}
}

// Words returns what may be typed for the command, slash included.
func (c Command) Words() []string {
	words := []string{"/" + c.Name}
	for _, alias := range c.Aliases {
		words = append(words, "/"+alias)
	}
	return words
}

// FindCommand returns the name of the command that word spells in full.
func FindCommand(word string) (name string, ok bool) {
	for _, command := range Commands() {
		if slices.Contains(command.Words(), word) {
			return command.Name, true
		}
	}
	return "", false
}
