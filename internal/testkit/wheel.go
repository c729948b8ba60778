package testkit

import (
	"os/exec"
	"testing"
)

// Wheel unpacks a PyPI package, given as "name==version", on first use and without what it depends on, and returns its directory.
func Wheel(tb testing.TB, requirement string) string {
	tb.Helper()
	return installOnce(tb, "wheel-"+requirement, func(dir string) *exec.Cmd {
		cmd := exec.Command("python3", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary", ":all:", "--target", dir, requirement)
		cmd.Env = userEnvironment
		return cmd
	})
}
