package backend

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

// A launch is all that decides how an agent's process behaves. Equal launches share one.
type launch struct {
	argv []string
	env  variables
	// files are written before it starts, by path, and then prepare is run, if there is one.
	files   map[string]string
	prepare func(*process) error
	// state names files that only one process at a time may hold.
	state string
}

func (a Agent) launch() (l *launch, err error) {
	l = &launch{argv: slices.Concat(a.command, a.switches().Args), env: a.environment(), files: map[string]string{}}
	switch a.Backend {
	case openCode:
		err = a.configureOpenCode(l)
	case openClaw:
		a.configureOpenClaw(l)
	}
	return l, err
}

func (l *launch) key(a Agent) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", a.Backend, a.Mode, l.argv, l.env, l.files)))
}
