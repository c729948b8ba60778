package settings

import (
	"maps"
	"slices"

	"qwenaudio/config"
)

// An effect says when a change of a setting begins to count.
type effect int

const (
	atOnce effect = iota
	afterRestart
	later // at the next start of a command that this screen cannot restart
)

// readAtStart are read once, by the screen or by the gateway that it launches.
func readAtStart() []*config.Setting {
	return []*config.Setting{
		config.GatewayURL, config.ClientToken,
		config.TaskPath, config.TaskListed, config.TaskListedUnread, config.TaskListedMost, config.Scheduler,
		config.MatrixHomeserver, config.MatrixUser, config.MatrixToken, config.MatrixAllowFrom, config.MatrixPrefix, config.NotifyCommand,
		config.LogLevel, config.LogDir, config.LogMaxBytes, config.LogMaxFiles, config.LogFile,
	}
}

func effectOf(setting *config.Setting) effect {
	switch {
	case slices.Contains(readAtStart(), setting):
		return afterRestart
	case setting == config.SessionID, setting == config.LogConsole, sectionOf(setting) == sectionOf(config.Port):
		return later
	}
	return atOnce
}

// isClients reports a setting that counts on this machine whichever gateway is used.
func isClients(setting *config.Setting) bool {
	return setting == config.SessionID || setting == config.GatewayURL || setting == config.ClientToken ||
		slices.Contains([]string{sectionOf(config.Keys), sectionOf(config.NoProxy), sectionOf(config.LogDir)}, sectionOf(setting))
}

// usable is what may apply of the settings. A wrong one keeps the value in use. Unless it is of sound or keys, which send
// nothing anywhere, it holds back all but those: with a mistyped address or proxy, a new key or provider would go elsewhere.
func (m *Model) usable() (settings *config.Config, held bool) {
	if len(m.config.Problems) == 0 {
		return m.config, false
	}
	harmless := func(setting *config.Setting) bool { return sectionOf(setting) == sectionOf(config.Keys) }
	wrong := slices.DeleteFunc(slices.Collect(config.All), func(setting *config.Setting) bool {
		return !harmless(setting) || m.config.ExplainOne(setting).Problem == ""
	})
	settings, held = new(*m.config), len(wrong) < len(m.config.Problems)
	if settings.Values = maps.Clone(settings.Values); held {
		settings.Environment = m.applied.Environment
	}
	for setting := range config.All {
		if slices.Contains(wrong, setting) || held && !harmless(setting) {
			delete(settings.Values, setting.Name)
			if value, set := m.applied.Values[setting.Name]; set {
				settings.Values[setting.Name] = value
			}
		}
	}
	return settings, held
}

func sectionOf(setting *config.Setting) string {
	at := slices.IndexFunc(config.Sections, func(section config.Section) bool { return slices.Contains(section.Settings, setting) })
	return config.Sections[at].Title
}

// waits reports a setting whose value is not yet the one in use.
func (m *Model) waits(setting *config.Setting) bool {
	return m.config.Values.Get(setting) != m.options.Config.Values.Get(setting) && effectOf(setting) == afterRestart
}

func (m *Model) needsRestart() bool {
	return m.config != m.options.Config && len(m.config.Problems) == 0 && slices.ContainsFunc(readAtStart(), m.waits)
}
