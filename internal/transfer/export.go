package transfer

import (
	"cmp"
	"errors"
	"fmt"

	"qwenaudio/config"
)

// A home is this machine's side of a transfer.
type home struct {
	*config.Config
	secrets known
	pick    *picker
}

func newHome(settings *config.Config, choice Choice) home {
	return home{settings, knownSecrets(settings), &picker{Choice: choice}}
}

type exporter struct {
	home
	notes []string
	errs  []error
}

func (e *exporter) notef(format string, args ...any) {
	e.notes = append(e.notes, fmt.Sprintf(format, args...))
}

// Export gathers the chosen items. The notes say what was left out, and why. It changes nothing.
func Export(settings *config.Config, choice Choice) (file File, notes []string, err error) {
	e := &exporter{home: newHome(settings, choice)}
	s := Sections{e.settings(), e.documents(), e.lists(), e.agents(), e.servers(mcpSection), e.servers(openAPISection)}
	err = cmp.Or(errors.Join(e.errs...), e.pick.missed())
	if err == nil && len(s.Settings)+len(s.Documents)+len(s.Lists)+len(s.Agents)+len(s.MCP)+len(s.OpenAPI) == 0 {
		err = errors.New("there is nothing to export")
	}
	return File{format, version, s}, e.notes, err
}
