package backend

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"unicode"

	"qwenaudio/assets"
)

// The backends that have code of their own.
const (
	openCode = "opencode"
	openClaw = "openclaw"
	generic  = "acp"
)

// An entry is one backend in assets/agents.json.
type entry struct {
	ID      string
	Label   string
	Aliases []string
	// Program is the agent's own CLI. It speaks ACP itself, given Args, unless there is an Adapter.
	Program program
	Adapter *program
	Args    []string
	// ProgramVariable tells an adapter that does not bring the program along where it is.
	ProgramVariable string
	// Environment names the variables that are its own; a last * stands for any ending.
	Environment []string
	// StandIns gives, for a variable that is not set, another whose value will do.
	StandIns map[string]string
	// Workspace and Role name the variables that choose those for this backend.
	Workspace string
	Role      string
	// Ask is nil where we know no way to turn on its asking.
	Ask       *switches
	Full      switches
	NeverAsks bool
	// Login and Resume are arguments of Program. A session's id follows Resume.
	Login  []string
	Resume []string
	// Skills is its name in the skills installer.
	Skills string
}

// A program is a command, and where to get it.
type program struct {
	Command   string
	Variables []string // each may give its path
	Package   string   // on npm, as name@version
	Script    string   // the address of its maker's installer, if it is not on npm
	// AnyNode says that it runs on older versions of Node than its package claims.
	AnyNode bool
	Minimum string
}

func (p program) packageName() string { return p.Package[:max(0, strings.LastIndex(p.Package, "@"))] }

// switches put an agent in a permission mode.
type switches struct {
	Args        []string
	Environment map[string]string
	Mode        string // of each session
}

var catalog = sync.OnceValue(func() (entries []*entry) {
	if err := json.Unmarshal(assets.Agents, &entries); err != nil {
		panic(err) // the file is ours
	}
	return entries
})

func entryNamed(name string) *entry {
	for _, e := range catalog() {
		if slices.ContainsFunc(append([]string{e.ID, e.Label}, e.Aliases...), soundsLike(name)) {
			return e
		}
	}
	return nil
}

// soundsLike matches names whatever their case, spaces and signs, which speech does not carry.
func soundsLike(name string) func(string) bool {
	letters := func(s string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, s)
	}
	return func(other string) bool { return letters(other) == letters(name) }
}

// IDs lists the backends.
func IDs() (ids []string) {
	for _, e := range catalog() {
		ids = append(ids, e.ID)
	}
	return ids
}
