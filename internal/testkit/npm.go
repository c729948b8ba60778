package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// nodeVersion is new enough for every package that the tests run.
const nodeVersion = "24.16.0"

// Read before any test can point HOME at a scratch directory.
var (
	userCache, userCacheErr = os.UserCacheDir()
	userEnvironment         = os.Environ()
)

// Node returns the directory of node, npm and npx, installing them on first use.
func Node(tb testing.TB) (binDir string) {
	tb.Helper()
	return filepath.Join(installOnce(tb, "node-"+nodeVersion, func(dir string) *exec.Cmd {
		cmd := exec.Command("micromamba", "create", "-q", "-y", "-p", dir, "-c", "conda-forge", "nodejs="+nodeVersion)
		cmd.Env = userEnvironment
		return cmd
	}), "bin")
}

// NPM installs packages, given as "name@version", on first use and returns the directory of
// their commands, which need Node on the PATH. The packages' install scripts are not run.
func NPM(tb testing.TB, packages ...string) (binDir string) {
	tb.Helper()
	node := Node(tb)
	name := "npm-" + strings.ReplaceAll(strings.Join(packages, "+"), "/", "-")
	return filepath.Join(installOnce(tb, name, func(dir string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(node, "npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--prefix", dir)
		cmd.Args = append(cmd.Args, packages...)
		cmd.Env = append([]string{}, userEnvironment...)
		cmd.Env = append(cmd.Env, "PATH="+node+":"+os.Getenv("PATH"))
		return cmd
	}), "node_modules", ".bin")
}

// installOnce fills a directory of the cache, under a lock that parallel test binaries share.
func installOnce(tb testing.TB, name string, installer func(dir string) *exec.Cmd) string {
	tb.Helper()
	must(tb, userCacheErr)
	dir := filepath.Join(userCache, "qwaudio-ci", name)
	must(tb, os.MkdirAll(filepath.Dir(dir), 0o755))
	lock := flock.New(dir + ".lock")
	must(tb, lock.Lock())
	defer lock.Close()
	complete := filepath.Join(dir, ".complete")
	if _, err := os.Stat(complete); err == nil {
		return dir
	}
	must(tb, os.RemoveAll(dir))
	if out, err := installer(dir).CombinedOutput(); err != nil {
		tb.Fatalf("install %s: %v\n%s", name, err, out)
	}
	must(tb, os.WriteFile(complete, nil, 0o644))
	return dir
}
