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

// The first stage's classifier, fitted to each of the catalog's embedding models by `go test ./session/intent -run Shipped -update`.
var (
	//go:embed classifiers/minilm.gob.gz
	englishClassifier []byte
	//go:embed classifiers/minilm-multilingual.gob.gz
	multilingualClassifier []byte
)

// Classifier is the one for the catalog's English or multilingual embedding model.
func Classifier(multilingual bool) []byte {
	if multilingual {
		return multilingualClassifier
	}
	return englishClassifier
}
