package transfer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// The sections' names.
const (
	settingsSection  = "settings"
	documentsSection = "documents"
	listsSection     = "lists"
	agentsSection    = "agents"
	mcpSection       = "mcp"
	openAPISection   = "openapi"
)

// SectionNames are in the file's order.
func SectionNames() []string {
	return []string{settingsSection, documentsSection, listsSection, agentsSection, mcpSection, openAPISection}
}

// A Choice picks sections, or items as SECTION/ID. With no Only, it picks all that it does not Skip.
type Choice struct{ Only, Skip []string }

// Check refuses a name that is no section's.
func (c Choice) Check() error {
	for _, name := range slices.Concat(c.Only, c.Skip) {
		if section, _, _ := strings.Cut(name, "/"); !slices.Contains(SectionNames(), section) {
			return fmt.Errorf("there is no section %q: choose from %s", section, strings.Join(SectionNames(), ", "))
		}
	}
	return nil
}

// A picker applies a Choice, and remembers which items it has met.
type picker struct {
	Choice
	met []string
}

// opens reports whether any item of a section can be picked.
func (p *picker) opens(section string) bool {
	inside := func(name string) bool { return name == section || strings.HasPrefix(name, section+"/") }
	return !slices.Contains(p.Skip, section) && (p.Only == nil || slices.ContainsFunc(p.Only, inside))
}

func (p *picker) takes(section, id string) bool {
	item := section + "/" + id
	p.met = append(p.met, item)
	return p.opens(section) && !slices.Contains(p.Skip, item) && (p.Only == nil || slices.Contains(p.Only, section) || slices.Contains(p.Only, item))
}

// picked lists the ids of the items that are chosen, in order.
func picked[T any](p *picker, section string, items map[string]T) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(items)), func(id string) bool { return !p.takes(section, id) })
}

// missed refuses a misspelt item, lest one that was to be skipped be taken.
func (p *picker) missed() error {
	for _, name := range slices.Concat(p.Only, p.Skip) {
		if section, _, isItem := strings.Cut(name, "/"); isItem && p.opens(section) && !slices.Contains(p.met, name) {
			return fmt.Errorf("there is no item %q", name)
		}
	}
	return nil
}
