package models

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"qwenaudio/internal/models/engines"
	"qwenaudio/internal/speech"
)

// needs is what a choice, or a single part, takes to run.
type needs struct {
	set      set
	language string // to listen for; empty means detect
	models   []model
	engines  []engines.Engine
}

func (s *Store) needsOf(base set, c Choice) (needs, error) {
	n := needs{set: base, language: base.Language}
	n.set.Trial = base.Trial && c.LLM == "" && c.wants(LLM)
	for _, part := range []struct {
		kind Kind
		name string
	}{
		{Recognizer, cmp.Or(c.Recognizer, base.Recognizer)},
		{LLM, cmp.Or(c.LLM, base.LLM)},
		{Voice, cmp.Or(c.Voice, builtIn().voice(base, c.Language))},
		{VAD, cmp.Or(c.VAD, base.VAD)},
		{TurnModel, cmp.Or(c.TurnModel, base.TurnModel)},
		{Embedder, cmp.Or(c.Embedder, builtIn().embedder(base, c.Language))},
	} {
		if part.kind != Voice && !c.wants(part.kind) {
			continue
		}
		m, err := lookUp(part.name, part.kind)
		if err != nil {
			return n, err
		}
		if m.Kind == Voice && base.Language == "" && c.Recognizer == "" && builtIn().Voices[m.Language] != "" {
			n.language = m.Language // listening for what the voice speaks is quicker and surer than detecting
		}
		if c.wants(part.kind) {
			n.models = append(n.models, m)
		}
	}
	sherpa, espeak, server := s.engines()
	n.engines = []engines.Engine{sherpa}
	if c.wants(Voice) {
		n.engines = append(n.engines, espeak)
	}
	if c.wants(LLM) {
		n.engines = append(n.engines, server)
	}
	return n, nil
}

func (c Choice) wants(kind Kind) bool {
	if c.HearOnly {
		return kind == Recognizer || kind == VAD
	}
	return kind != LLM || !c.ExternalLLM
}

// missing names what has to be pulled.
func (s *Store) missing(n needs) (names []string, err error) {
	for _, m := range n.models {
		place, err := s.locate(m)
		if err != nil {
			return nil, err
		}
		if place == "" && !m.Optional {
			names = append(names, m.Name)
		}
	}
	for _, e := range n.engines {
		if e.Path() == "" {
			names = append(names, e.Name)
		}
	}
	return names, nil
}

// lacks reports whether a pull has work to do. A set runs without its embedder, so
// that one installed before it had any still does, but a pull always tries for it.
func (s *Store) lacks(n needs) (bool, error) {
	names, err := s.missing(n)
	return err == nil && (names != nil || slices.ContainsFunc(n.models, func(m model) bool {
		place, _ := s.locate(m)
		return m.Kind == Embedder && place == ""
	})), err
}

func (s *Store) complete(base set, c Choice) bool {
	n, err := s.needsOf(base, c)
	if err != nil {
		return false
	}
	names, err := s.missing(n)
	return err == nil && names == nil
}

// chosen is the set that the user named, or last pulled, or has, or should have.
func (s *Store) chosen(c Choice) (needs, error) {
	base, err := builtIn().set(cmp.Or(c.Set, s.lastPulled()))
	if err != nil && c.Set != "" {
		return needs{}, err
	}
	if err != nil {
		suited := builtIn().suited(c.Language, s.machine())
		base = suited[max(0, slices.IndexFunc(suited, func(other set) bool { return s.complete(other, c) }))]
	}
	return s.needsOf(base, c)
}

// Resolve finds everything for a choice, with no network. If a Pull would help, the error wraps ErrMissing.
func (s *Store) Resolve(c Choice) (Kit, error) {
	n, err := s.chosen(c)
	if err != nil {
		return Kit{}, err
	}
	return s.kit(n, c)
}

func (s *Store) kit(n needs, c Choice) (Kit, error) {
	names, err := s.missing(n)
	if err != nil {
		return Kit{}, err
	}
	if names != nil {
		wanted := n.set.Name
		if c.HearOnly {
			wanted = HearingParts
		}
		return Kit{}, fmt.Errorf("the local voice is %w (it lacks %s): run `qwenaudio models pull %s`", ErrMissing, strings.Join(names, ", "), wanted)
	}
	sherpa, espeak, _ := s.engines()
	kit := Kit{Set: n.set.Name, Trial: n.set.Trial, Speech: speech.Spec{LibDir: sherpa.Path(), Language: n.language, CacheDir: s.converted()}}
	for _, m := range n.models {
		place, err := s.locate(m)
		if err != nil {
			return Kit{}, err
		}
		switch m.Kind {
		case Recognizer:
			kit.Speech.Recognizer = place
		case Voice:
			kit.Speech.Voice, kit.Speech.Speaker, kit.Speech.EspeakData = place, c.Speaker, espeak.Path()
		case Embedder:
			kit.Speech.Embedder, kit.Multilingual = place, m.Language == ""
		case VAD:
			kit.Speech.VAD = place
		case TurnModel:
			kit.Speech.TurnModel = place
		default:
			kit.LLM, kit.Ollama = place, s.ollamaOptions()
		}
	}
	return kit, nil
}
