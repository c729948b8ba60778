package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"qwenaudio/assets"
	"qwenaudio/internal/models/machine"
)

type catalog struct {
	Sets   []set             `json:"sets"` // the best first
	Parts  []model           `json:"parts"`
	Voices map[string]string `json:"voices"` // by language, for the sets that name none
	// Embedders are by language too; "" is for all the others.
	Embedders map[string]string `json:"embedders"`
}

type set struct {
	Name       string `json:"name"`
	Summary    string `json:"summary"`
	Language   string `json:"language"` // empty for the sets that serve every language without its own
	Trial      bool   `json:"trial"`
	Recognizer string `json:"recognizer"`
	Voice      string `json:"voice"`
	LLM        string `json:"llm"`
	VAD        string `json:"vad"`
	TurnModel  string `json:"turnModel"`
	MinMemory  int64  `json:"minMemory"`
	MinCores   int    `json:"minCores"` // where there is no GPU
}

// A model is a part other than an engine, from the catalog or named by the user.
type model struct {
	Name     string `json:"name"`
	Kind     Kind   `json:"kind"` // empty until its files tell
	Source   string `json:"source"`
	Revision string `json:"revision"` // of Source, on the hub
	HubCopy  string `json:"hubCopy"`  // the same weights, for where Ollama's library is out of reach
	Size     int64  `json:"size"`
	Licence  string `json:"licence"`
	Language string `json:"language"` // of a voice or an embedder that knows only one
	Optional bool   `json:"optional"`
}

var builtIn = sync.OnceValue(func() catalog {
	var c catalog
	if err := json.Unmarshal(assets.Models, &c); err != nil {
		panic(fmt.Sprintf("assets/models.json: %v", err))
	}
	return c
})

func (c catalog) set(name string) (set, error) {
	var names []string
	for _, s := range c.Sets {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return set{}, fmt.Errorf("there is no set of models called %q: choose %s", name, strings.Join(names, ", "))
}

// suited lists the sets for a language: the best that this machine can run, then
// the smaller ones to fall back to, then those that ask too much of it.
func (c catalog) suited(language string, m machine.Machine) []set {
	if !slices.ContainsFunc(c.Sets, func(s set) bool { return s.Language == language }) {
		language = ""
	}
	var fitting, heavy []set
	for _, s := range c.Sets {
		switch {
		case s.Language != language && !s.Trial:
		case m.Memory >= s.MinMemory && (m.GPU != machine.NoGPU || m.Cores >= s.MinCores):
			fitting = append(fitting, s)
		default:
			heavy = append(heavy, s)
		}
	}
	slices.Reverse(heavy)
	return append(fitting, heavy...)
}

func (c catalog) voice(s set, language string) string {
	return cmp.Or(s.Voice, c.Voices[language], c.Voices["en"])
}

// embedder goes by the language that the set will listen for.
func (c catalog) embedder(s set, language string) string {
	voice, _ := c.part(c.voice(s, language))
	return cmp.Or(c.Embedders[cmp.Or(s.Language, voice.Language)], c.Embedders[""])
}

var piperName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(([a-z]{2,3})_[A-Z]{2})-([\pL\d_]+)-(x_low|low|medium|high)$`)
})

// part looks up a name or source in the catalog, which includes every Piper voice.
func (c catalog) part(text string) (model, bool) {
	for _, m := range c.Parts {
		if strings.EqualFold(text, m.Name) || strings.EqualFold(text, m.Source) {
			return m, true
		}
	}
	match := piperName().FindStringSubmatch(text)
	if match == nil {
		return model{}, false
	}
	const mediumSize = 63_500_000
	locale, language, speaker, quality := match[1], match[2], match[3], match[4]
	voice := model{
		Name: text, Kind: Voice, Language: language, Licence: "MIT; for its recordings see its model card",
		Source: path.Join("rhasspy/piper-voices", language, locale, speaker, quality, text+".onnx"),
	}
	if quality == "medium" {
		voice.Size = mediumSize
	}
	return voice, true
}

// CheckSet says why name is not a set of models.
func CheckSet(name string) error {
	_, err := builtIn().set(name)
	return err
}
