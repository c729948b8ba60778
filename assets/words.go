package assets

import (
	"embed"
	"encoding/json"
	"path"
	"strings"
)

//go:embed text
var textFiles embed.FS

// IsChinese reports whether a language or locale starts with "zh". All others get English.
func IsChinese(language string) bool { return strings.HasPrefix(strings.ToLower(language), "zh") }

// Words reads text/PART/LANGUAGE.json.
func Words[T any](part, language string) *T {
	name := "en.json"
	if IsChinese(language) {
		name = "zh.json"
	}
	var words T
	content, err := textFiles.ReadFile(path.Join("text", part, name))
	if err == nil {
		err = json.Unmarshal(content, &words)
	}
	if err != nil {
		panic(err) // the files are ours
	}
	return &words
}
