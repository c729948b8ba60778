package assets

import (
	"embed"
	"strings"
)

//go:embed prompts templates
var documents embed.FS

// Prompt is the text of prompts/NAME.md.
func Prompt(name string) string {
	return strings.TrimSpace(string(mustRead("prompts/" + name + ".md")))
}

// Template is the first content of one of the user's files.
func Template(name string) []byte { return mustRead("templates/" + name) }

func mustRead(path string) []byte {
	content, err := documents.ReadFile(path)
	if err != nil {
		panic(err) // names are constants of ours
	}
	return content
}
