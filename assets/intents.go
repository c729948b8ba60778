package assets

import "embed"

//go:embed intents
var intents embed.FS

// Intents is intents/LANGUAGE/NAME.txt, for "en" or "zh".
func Intents(language, name string) string {
	content, err := intents.ReadFile("intents/" + language + "/" + name + ".txt")
	if err != nil {
		panic(err) // names are constants of ours
	}
	return string(content)
}
