package config

import "path/filepath"

// Saved is the settings that config.env holds, as they are written there, whatever wins over them.
func (c *Config) Saved() Values {
	file, saved := &Config{layers: c.layers[len(c.layers)-1:]}, Values{}
	for setting := range All {
		if value := file.decisive(setting).Value; value != "" {
			saved[setting.Name] = value
		}
	}
	return saved
}

// NamesFile reports whether the setting takes this value for a path.
func (s *Setting) NamesFile(value, base string) bool {
	checked, _ := s.Check(value, base)
	return s.kind != nil && filepath.IsAbs(checked)
}
