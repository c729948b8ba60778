package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/lang"
)

// An Explanation says why a setting has its value. It holds no secret.
type Explanation struct {
	Setting *Setting `json:"-"`
	Name    string   `json:"name"`
	Section string   `json:"section"`
	Value   string   `json:"value"`
	Layer   string   `json:"layer"`
	// Source is the layer in words, with its file and line.
	Source string `json:"source"`
	// Shadows are the assignments that do not count, because another wins or an empty one masks them.
	Shadows []Given `json:"shadows,omitempty"`
	Problem string  `json:"problem,omitempty"`
	Help    string  `json:"help"`
}

// Explain lists the settings that hold every word of the query, in the table's order.
func (c *Config) Explain(query string) (found []Explanation) {
	for _, section := range Sections {
		for _, setting := range section.Settings {
			explained := c.ExplainOne(setting)
			explained.Section = section.Title
			text := strings.ToLower(strings.Join(append(setting.Names(), section.Title, lang.Text(section.Title), setting.Help, lang.Text(setting.Help), explained.Value, explained.Layer), " "))
			if !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) }) {
				found = append(found, explained)
			}
		}
	}
	return found
}

// ExplainOne leaves out the Section.
func (c *Config) ExplainOne(setting *Setting) Explanation {
	explained := Explanation{Setting: setting, Name: setting.Name, Value: setting.Mask(c.Values.Get(setting)), Layer: DefaultLayer, Source: DefaultLayer, Help: setting.Help}
	switch setting {
	case Provider:
		explained.Value = c.Values.Provider()
	case SearchProvider:
		explained.Value = c.Values.Search().Provider
	}
	decisive, all := c.decisive(setting), c.givens(setting)
	if fault := c.faults[setting]; fault != nil {
		explained.Problem = fault.Error()
	} else if source, ok := c.Sources[setting]; ok {
		explained.Layer, explained.Source = source.Layer, source.String()
	}
	for _, given := range all {
		if given != decisive && given.Value != "" {
			if _, err := setting.Check(given.Value, filepath.Dir(given.File)); err != nil {
				given.Value = Guarded(given.Value)
			}
			given.Value = setting.Mask(given.Value)
			explained.Shadows = append(explained.Shadows, given)
		}
	}
	if decisive.Value == "" && len(explained.Shadows) > 0 {
		explained.Source = "default, as it is empty in " + all[0].String()
	}
	return explained
}

// Choices lists the setting's values, if it has only a few.
func (s *Setting) Choices() []string {
	if s.kind == nil {
		return nil
	}
	_, err := s.kind("\x00", "")
	choices, _ := errors.AsType[choiceError](err)
	return choices
}
