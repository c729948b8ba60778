package models

import (
	"cmp"
	"slices"
	"strings"

	"qwenaudio/internal/models/engines"
	"qwenaudio/internal/plain"
)

// A Listing is the catalog together with what else is installed.
type Listing struct {
	Sets  []Offer `json:"sets"`
	Parts []Part  `json:"parts"`
}

// Offers lists the sets for the user's language, with no network: the recommended
// one, then the ones to fall back to, then those too large for this machine. A set
// that c names comes before them all.
func (s *Store) Offers(c Choice) []Offer {
	sets := builtIn().suited(c.Language, s.machine())
	if named, err := builtIn().set(c.Set); err == nil {
		sets = slices.Insert(slices.DeleteFunc(sets, func(other set) bool { return other == named }), 0, named)
	}
	return s.offers(sets, c)
}

// List describes every set and part, with no network.
func (s *Store) List(c Choice) Listing {
	inUse, _ := s.chosen(c) // with a bad setting nothing is in use, and the list shows what there is to choose
	all := slices.Concat(builtIn().Parts, inUse.models)
	for _, base := range builtIn().Sets {
		n, _ := s.needsOf(base, Choice{Language: c.Language})
		all = append(all, n.models...)
	}
	for _, r := range s.receipts() {
		all = append(all, model{Name: r.Name, Kind: r.Kind, Source: r.Source})
	}
	list := Listing{Sets: s.offers(builtIn().Sets, c)}
	seen := map[string]bool{}
	for _, m := range all {
		if !seen[m.Name] {
			list.Parts = append(list.Parts, s.describe(m, inUse))
		}
		seen[m.Name] = true
	}
	order := []Kind{Recognizer, LLM, Voice, VAD, TurnModel, Embedder}
	slices.SortStableFunc(list.Parts, func(a, b Part) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	for _, e := range s.allEngines() {
		list.Parts = append(list.Parts, describeEngine(e, inUse))
	}
	return list
}

func (s *Store) offers(sets []set, c Choice) (offers []Offer) {
	inUse, _ := s.chosen(c)
	recommended := builtIn().suited(c.Language, s.machine())[0]
	for _, base := range sets {
		n, _ := s.needsOf(base, c) // Resolve and Pull report a bad setting
		offer := Offer{Set: base.Name, Summary: base.Summary, Trial: n.set.Trial, Recommended: base == recommended, Installed: s.complete(base, c)}
		offer.InUse = offer.Installed && base.Name == inUse.set.Name
		for _, m := range n.models {
			offer.Parts = append(offer.Parts, s.describe(m, inUse))
		}
		for _, e := range n.engines {
			offer.Parts = append(offer.Parts, describeEngine(e, inUse))
		}
		for _, part := range offer.Parts {
			offer.Size += part.Size
			if !part.Installed && !offer.Installed {
				offer.Download += part.Size
			}
		}
		offers = append(offers, offer)
	}
	return offers
}

func (s *Store) describe(m model, inUse needs) Part {
	if r, ok := s.installed(m); ok {
		m.Source, m.Size, m.Licence = r.Source, r.Size, cmp.Or(m.Licence, r.Licence)
	}
	part := m.part()
	place, _ := s.locate(m)
	part.Installed = place != ""
	part.InUse = part.Installed && inUse.includes(m)
	return part
}

func (m model) part() Part {
	return Part{Name: plain.Text(m.Name), Kind: m.Kind, Source: plain.Text(m.Source), Size: m.Size, Licence: m.Licence}
}

func (n needs) includes(m model) bool {
	return slices.ContainsFunc(n.models, func(other model) bool { return other.Name == m.Name })
}

func describeEngine(e engines.Engine, inUse needs) Part {
	part := Part{Name: e.Name, Kind: Engine, Licence: e.Licence}
	part.Source, part.Size = e.Source()
	if path := e.Path(); path != "" {
		part.Source, part.Installed = plain.Text(path), true
		part.InUse = slices.ContainsFunc(inUse.engines, func(other engines.Engine) bool { return other.Name == e.Name })
		if !strings.HasPrefix(path, e.Dir()) {
			part.Size = 0 // the machine's own
		}
	}
	return part
}
