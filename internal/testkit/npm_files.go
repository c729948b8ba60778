package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// NPMFiles unpacks one package, given as "name@version", without its dependencies, and returns its directory.
func NPMFiles(tb testing.TB, name string) string {
	tb.Helper()
	node := Node(tb)
	return filepath.Join(installOnce(tb, "files-"+name, func(dir string) *exec.Cmd {
		cmd := exec.Command("sh", "-ec", `mkdir -p "$1"; cd "$1"; npm pack --silent --ignore-scripts --no-update-notifier "$2"; tar xzf ./*.tgz`, "sh", dir, name)
		cmd.Env = append(slices.Clone(userEnvironment), "PATH="+node+":"+os.Getenv("PATH"))
		return cmd
	}), "package")
}
