package gateway

import (
	"os"
	"path/filepath"
	"testing"

	"qwenaudio/config"
	"qwenaudio/internal/api"
)

func TestAWorkspaceTaskIsNearEvenIfTheDataDirectoryIsALink(t *testing.T) {
	dotfiles, _ := filepath.EvalSymlinks(t.TempDir())
	link, workspace := filepath.Join(t.TempDir(), "qwaudio"), filepath.Join(dotfiles, "workspace")
	for _, err := range []error{os.Mkdir(workspace, 0o700), os.Symlink(dotfiles, link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	g := &gateway{Options: Options{Config: &config.Config{Dirs: config.Dirs{Data: link}}}}
	near := g.near(world{directory: t.TempDir()}, "today")
	if !near(api.Task{Project: workspace, SessionID: "yesterday"}) {
		t.Error("a task in the workspace cannot be answered by voice")
	}
	if near(api.Task{Project: filepath.Join(dotfiles, "other"), SessionID: "yesterday"}) {
		t.Error("another project's task can be answered by voice")
	}
}
