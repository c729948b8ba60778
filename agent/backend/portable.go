package backend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Powers are what a profile decides about what runs, where, and how freely. Each is empty if it leaves that to the settings.
type Powers struct{ Backend, Command, Permissions, Workspace string }

// CheckProfile reads the text of a profile that need not be on this machine yet.
func CheckProfile(text string) (Powers, error) {
	if len(text) > maxProfileBytes {
		return Powers{}, fmt.Errorf("it is over the limit of %d KiB", maxProfileBytes>>10)
	}
	var p profile
	if err := p.parse(text); err != nil {
		return Powers{}, err
	}
	powers := Powers{p.Backend, p.Command, p.Permissions, p.Workspace}
	p.Backend = cmp.Or(p.Backend, generic) // the default one is not known until it runs
	return powers, p.check()
}

// CheckName says why name is no agent's, if these other profiles were there too.
func CheckName(w World, name string, profiles []string) error {
	if strings.EqualFold(name, "none") || slices.ContainsFunc(profiles, soundsLike(name)) {
		return nil
	}
	_, err := profileNamed(w, name)
	return err
}
