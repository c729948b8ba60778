package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"qwenaudio/config"
)

// What an import does to an item.
const (
	Add       = "add"
	Replace   = "replace"
	Unchanged = "unchanged"
	// Keep leaves an item that differs, because replacing it would lose a secret.
	Keep = "keep"
)

// Kinds of Alert.
const (
	CommandAlert    = "command"
	EndpointAlert   = "endpoint"
	PermissionAlert = "permission"
)

// A Change is what an import would do to one item. It holds none of this machine's secrets.
type Change struct {
	Item   string `json:"item"` // SECTION/ID
	Action string `json:"action"`
	// Details are the new value, a diff, or why it is kept.
	Details []string `json:"details,omitempty"`
	Alerts  []Alert  `json:"alerts,omitempty"`
	// Receives names this machine's secrets that would go where they have not gone before.
	Receives []string `json:"receives,omitempty"`

	write func(context.Context, Target) error // nil for a setting, since those are written at once
}

// An Alert is a change to what runs, where data goes, or what is allowed without asking.
type Alert struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Writes reports whether the item changes.
func (c Change) Writes() bool { return c.Action == Add || c.Action == Replace }

func (c *Change) detailf(format string, args ...any) {
	c.Details = append(c.Details, fmt.Sprintf(format, args...))
}

func (c *Change) alertf(kind, format string, args ...any) {
	c.Alerts = append(c.Alerts, Alert{kind, fmt.Sprintf(format, args...)})
}

func newChange(section, id string, present, same bool) Change {
	change := Change{Item: section + "/" + id, Action: Add}
	if present && same {
		change.Action = Unchanged
	} else if present {
		change.Action = Replace
	}
	return change
}

func (c Change) kept() Change {
	return Change{Item: c.Item, Action: Keep, Details: []string{"the one here holds a secret that would be lost; remove it first to take the file's"}}
}

// transition words a value's change; an empty one is not set.
func transition(from, to string) string {
	if from == "" {
		return to
	}
	return from + " → " + cmp.Or(to, "(not set)")
}

// A Plan is an import that has been tried out.
type Plan struct {
	Changes  []Change
	settings config.Changes
}

type planner struct {
	home
	Plan
	listsHere func() (map[string][]string, error) // reads them once
	errs      []error
}

// planEach plans the chosen items of a section.
func planEach[T any](p *planner, section string, items map[string]T, plan func(id string, item T) (Change, error)) {
	for _, id := range picked(p.pick, section, items) {
		if change, err := plan(id, items[id]); err != nil {
			p.errs = append(p.errs, fmt.Errorf("%s/%.80s: %w", section, id, err))
		} else {
			p.Changes = append(p.Changes, change)
		}
	}
}

// Prepare compares the chosen items with this machine's, and tries the import on a copy. It changes nothing.
func Prepare(ctx context.Context, settings *config.Config, file File, choice Choice) (Plan, error) {
	p := &planner{home: newHome(settings, choice), Plan: Plan{settings: config.Changes{}}}
	p.listsHere = sync.OnceValues(p.readLists)
	planEach(p, settingsSection, file.Sections.Settings, p.setting)
	planEach(p, documentsSection, file.Sections.Documents, p.document)
	planEach(p, listsSection, file.Sections.Lists, p.list)
	planEach(p, agentsSection, file.Sections.Agents, p.agent)
	planEach(p, mcpSection, file.Sections.MCP, p.serverIn(mcpSection))
	planEach(p, openAPISection, file.Sections.OpenAPI, p.serverIn(openAPISection))
	p.checkDefaultAgent(picked(p.pick, agentsSection, file.Sections.Agents))
	if err := cmp.Or(errors.Join(p.errs...), p.pick.missed()); err != nil {
		return Plan{}, err
	}
	if len(p.Changes) == 0 {
		return Plan{}, errors.New("the file has nothing in the chosen sections")
	}
	return p.Plan, p.rehearse(ctx, settings)
}

// Writes reports whether anything would change.
func (p Plan) Writes() bool { return slices.ContainsFunc(p.Changes, Change.Writes) }

// Apply makes the changes. Each item is written whole, and importing again takes up what is left after a failure.
func (p Plan) Apply(ctx context.Context, to Target) error {
	for _, change := range p.Changes {
		if change.Writes() && change.write != nil {
			if err := change.write(ctx, to); err != nil {
				return fmt.Errorf("%s: %w", change.Item, err)
			}
		}
	}
	if len(p.settings) == 0 {
		return nil
	}
	return config.Write(to.Dirs, p.settings)
}
