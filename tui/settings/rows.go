package settings

import (
	"cmp"
	"fmt"
	"strings"

	"qwenaudio/config"
	"qwenaudio/internal/lang"
	"qwenaudio/tui/theme"
)

// A row is a setting, or an assignment that has no effect, whose value may be a secret and is never shown.
type row struct {
	config.Explanation
	idle *config.Idle
	// theirs says that a remote gateway decides it.
	theirs bool
}

func (r row) id() string {
	if r.idle != nil {
		return r.Name + " " + r.Layer
	}
	return r.Name
}

func (m *Model) rows() (rows []row) {
	for _, explained := range m.config.Explain("") {
		r := row{Explanation: explained, theirs: m.options.Remote && !isClients(explained.Setting)}
		r.Section, r.Help = cmp.Or(m.words.Sections[r.Section], r.Section), lang.Text(r.Help)
		if r.theirs {
			r.Value, r.Shadows = "", nil
		}
		rows = append(rows, r)
	}
	for _, idle := range m.config.Idle() {
		rows = append(rows, row{idle: &idle, Explanation: config.Explanation{Name: idle.Key, Section: m.words.NoEffect, Layer: idle.Layer, Help: lang.Text(idle.Reason)}})
	}
	return rows
}

func (m *Model) searchText(r row) string {
	words := []string{r.Name, r.Section, r.Help, r.Value, m.layer(r)}
	if r.Setting != nil {
		words = append(append(words, sectionOf(r.Setting), r.Setting.Help, r.Layer), r.Setting.Aliases...)
	}
	return strings.Join(words, " ")
}

func (m *Model) layer(r row) string {
	if r.theirs {
		return m.words.Gateway
	}
	return cmp.Or(m.words.Layers[r.Layer], r.Layer)
}

// place words a source. One that is unknown is told as otherwise says.
func (m *Model) place(source config.Source, otherwise string) string {
	switch source.Layer {
	case "":
		return otherwise
	case config.FlagLayer:
		return fmt.Sprintf(m.words.TheFlag, source.Key)
	case config.EnvironmentLayer:
		return m.words.TheEnvironment
	case config.FileLayer:
		return fmt.Sprintf(m.words.Line, source.Layer, source.Line)
	}
	return fmt.Sprintf(m.words.Line, theme.Path(source.File), source.Line)
}

// inFile reports whether config.env has something of the row to remove.
func (r row) inFile(settings *config.Config) bool {
	found := r.Layer == config.FileLayer || settings.Sources[r.Setting].Layer == config.FileLayer
	for _, given := range r.Shadows {
		found = found || given.Layer == config.FileLayer
	}
	return found
}
