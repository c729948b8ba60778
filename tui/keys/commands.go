package keys

import "slices"

// A Command is typed after a slash.
type Command struct {
	Name    string
	Aliases []string
	// TakesName says that one word may follow, and TakesNumber that a number must.
	TakesName, TakesNumber bool
}

// The names of the commands.
const (
	HelpCommand      = "help"
	QuietCommand     = "quiet"
	MuteCommand      = "mute"
	DictateCommand   = "dictate"
	HandsFreeCommand = "handsfree"
	NewCommand       = "new"
	ResumeCommand    = "resume"
	ClearCommand     = "clear"
	CompactCommand   = "compact"
	HistoryCommand   = "history"
	MessageCommand   = "message"
	CopyCommand      = "copy"
	ModelsCommand    = "models"
	ModelCommand     = "model"
	VoiceCommand     = "voice"
	SettingsCommand  = "settings"
	UsageCommand     = "usage"
	KeysCommand      = "keys"
	InterruptCommand = "interrupt"
	ExitCommand      = "exit"
)

// Commands returns every command, in the order of the help page.
func Commands() []Command {
	return []Command{
		{Name: HelpCommand, Aliases: []string{"h"}},
		{Name: QuietCommand},
		{Name: MuteCommand, Aliases: []string{"m"}},
		{Name: DictateCommand},
		{Name: HandsFreeCommand},
		{Name: NewCommand},
		{Name: ResumeCommand},
		{Name: CopyCommand},
		{Name: ClearCommand},
		{Name: CompactCommand},
		{Name: HistoryCommand},
		{Name: MessageCommand, TakesNumber: true},
		{Name: ModelsCommand},
		{Name: ModelCommand, TakesName: true},
		{Name: VoiceCommand, TakesName: true},
		{Name: SettingsCommand},
		{Name: UsageCommand},
		{Name: KeysCommand},
		{Name: InterruptCommand, Aliases: []string{"x"}},
		{Name: ExitCommand, Aliases: []string{"quit", "q"}},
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

// FindCommand returns the command that word spells in full.
func FindCommand(word string) (Command, bool) {
	for _, command := range Commands() {
		if slices.Contains(command.Words(), word) {
			return command, true
		}
	}
	return Command{}, false
}
