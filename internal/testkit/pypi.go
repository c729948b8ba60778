package testkit

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// PyPI installs a package, given as "name==version", into a virtual environment on first use, and returns the directory of its commands.
// The file of constraints pins what it depends on.
func PyPI(tb testing.TB, requirement, constraints string) (binDir string) {
	tb.Helper()
	return filepath.Join(installOnce(tb, "pypi-"+requirement, func(dir string) *exec.Cmd {
		cmd := exec.Command("/bin/sh", "-c", `python3 -m venv "$0" && "$0/bin/pip" install -q --no-compile --disable-pip-version-check -c "$2" "$1"`,
			dir, requirement, constraints)
		cmd.Env = userEnvironment
		return cmd
	}), "bin")
}
