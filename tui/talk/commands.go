package talk

import (
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"qwenaudio/internal/api"
	"qwenaudio/tui/history"
	"qwenaudio/tui/keys"
	"qwenaudio/tui/widget"
)

// command splits a draft that starts with a slash. One that starts with a path, like /etc/hosts, is a message.
func (m *Model) command() (words []string, ok bool) {
	words = strings.Fields(m.composer.Typed())
	return words, len(words) > 0 && strings.LastIndex(words[0], "/") == 0
}

// run carries out a command. A wrong one keeps the draft.
func (m *Model) run(word string, more []string) tea.Cmd {
	command, ok := keys.FindCommand(strings.ToLower(word))
	number, err := strconv.Atoi(strings.Join(more, " "))
	switch {
	case !ok:
		m.warn(fmt.Sprintf(m.text.Talk.UnknownCommand, word))
		return nil
	case command.TakesName && len(more) > 1:
		m.warn(fmt.Sprintf(m.text.Talk.OneName, word))
		return nil
	case command.TakesNumber && err != nil:
		m.warn(fmt.Sprintf(m.text.Context.OneNumber, word))
		return nil
	case !command.TakesName && !command.TakesNumber && len(more) > 0:
		m.warn(fmt.Sprintf(m.text.Talk.NoArguments, word))
		return nil
	}
	m.composer.Clear()
	m.notice = notice{}
	switch command.Name {
	case keys.HelpCommand:
		return widget.Send(ShowHelp{})
	case keys.KeysCommand:
		return widget.Send(ShowKeys{})
	case keys.SettingsCommand, keys.UsageCommand:
		return widget.Send(ShowSettings{Usage: command.Name == keys.UsageCommand})
	case keys.ModelsCommand:
		if m.options.LocalModels {
			return widget.Send(ShowModels{Asked: true})
		}
		m.warn(m.text.Talk.RemoteModels)
	case keys.ModelCommand, keys.VoiceCommand:
		m.choose(command.Name, strings.Join(more, ""))
	case keys.QuietCommand:
		m.toggle(&m.quiet, m.text.Talk.QuietOn, m.text.Talk.QuietOff)
		m.line.Quiet(m.quiet)
	case keys.MuteCommand:
		m.line.CloseMicrophone()
		m.toggle(&m.muted, m.text.Talk.Muted, m.text.Talk.Unmuted)
	case keys.DictateCommand:
		return m.latch(true)
	case keys.HandsFreeCommand:
		m.switchHandsFree()
	case keys.NewCommand:
		return m.startOver()
	case keys.ResumeCommand:
		return widget.Send(history.Open{})
	case keys.ClearCommand:
		m.Interrupt()
		m.tell(api.ConversationClear)
	case keys.CompactCommand:
		m.compact()
	case keys.HistoryCommand:
		m.inspect(nil)
	case keys.MessageCommand:
		m.inspect(&number)
	case keys.CopyCommand:
		return m.copyAnswer()
	case keys.InterruptCommand:
		m.Interrupt()
	case keys.ExitCommand:
		return tea.Quit
	}
	return nil
}

func (m *Model) toggle(setting *bool, on, off string) {
	if *setting = !*setting; *setting {
		m.inform(on)
	} else {
		m.inform(off)
	}
}
