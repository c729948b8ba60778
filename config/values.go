package config

import (
	"cmp"
	"strconv"
	"time"
)

// Values are checked settings by name, with absolute paths, so that they mean
// the same in the gateway as in the client that sent them.
type Values map[string]string

// Get is the setting's value, or its default.
func (v Values) Get(setting *Setting) string { return cmp.Or(v[setting.Name], setting.Default) }

// Int is the value of a numeric setting.
func (v Values) Int(setting *Setting) int {
	n, _ := strconv.Atoi(v.Get(setting))
	return n
}

// Millis is the value of a setting in milliseconds.
func (v Values) Millis(setting *Setting) time.Duration {
	return time.Duration(v.Int(setting)) * time.Millisecond
}

// On is the value of a switch.
func (v Values) On(setting *Setting) bool { return v.Get(setting) == "on" }

// Secrets lists the values that must never be shown or logged.
func (v Values) Secrets() []string {
	var secrets []string
	for setting := range All {
		// A placeholder such as "x" would blank every x in the log.
		if value := v.Get(setting); setting.Secret && len(value) >= 6 {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// Language is the code of a locale's language, such as "zh" for "zh-CN".
func Language(locale string) string { return cmp.Or(languageCode(locale), "en") }
