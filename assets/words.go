package assets

import (
	"embed"
	"encoding/json"
	"path"
	"strings"
)

//go:embed text
var textFiles embed.FS

// Words reads text/PART/LANGUAGE.json: Chinese for any language or locale that starts with "zh", and otherwise English.
func Words[T any](part, language string) *T {
	name := "en.json"
	if strings.HasPrefix(strings.ToLower(language), "zh") {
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
