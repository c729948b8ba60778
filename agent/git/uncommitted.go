package git

import (
	"context"
	"strings"
)

// Uncommitted is the diff of the tracked files against HEAD, staged or not, up to one byte past maxBytes.
// It runs no program that the repository names: no filter, diff driver, submodule's setting or fetch.
func (p Project) Uncommitted(ctx context.Context, maxBytes int64) (string, error) {
	base, err := p.id("rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil { // nothing is committed yet
		base, err = p.id("hash-object", "-t", "tree", "--stdin")
	}
	if err != nil {
		return "", err
	}
	args, err := p.withoutFilters()
	if err != nil {
		return "", err
	}
	cmd := index{project: p}.command(append(args, "diff-index", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=dirty", "--submodule=short", base, "--")...)
	cmd.Env = append(cmd.Env, emptyVariable+"=", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return readUpTo(ctx, cmd, maxBytes)
}

const emptyVariable = "QWAUDIO_EMPTY"

// withoutFilters is the options that turn off every filter, which no one option does. -c would split a name that holds "=".
func (p Project) withoutFilters() (options []string, err error) {
	out, err := p.run("config", "--list", "--name-only", "-z")
	for _, name := range entries(out) {
		if strings.HasPrefix(name, "filter.") {
			options = append(options, "--config-env="+name+"="+emptyVariable)
		}
	}
	return options, err
}
