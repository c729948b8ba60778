package session

import (
	"strings"

	"qwenaudio/assets"
	"qwenaudio/memory"
)

// Instructions is the system prompt. It changes only when a document does, so
// that a model's cache of it stays good.
func Instructions(documents memory.Documents) string {
	sections := []string{strings.TrimSpace(assets.Prompt("voice") + "\n" + documents.Assistant)}
	if documents.User != "" {
		sections = append(sections, assets.Prompt("user")+"\n"+documents.User)
	}
	if documents.Facts != "" {
		sections = append(sections, assets.Prompt("memory")+"\n"+documents.Facts)
	}
	return strings.Join(sections, "\n\n")
}
