package vocabulary

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func expect(t *testing.T, names []string, present, absent string) {
	t.Helper()
	for name := range strings.FieldsSeq(present + " " + absent) {
		if want := slices.Contains(strings.Fields(present), name); slices.Contains(names, name) != want {
			t.Errorf("%q should be there: %v, in %q", name, want, names)
		}
	}
}

func TestAProjectGivesItsNames(t *testing.T) {
	root, outside := filepath.Join(t.TempDir(), "zephyr-api"), t.TempDir()
	write(t, outside, map[string]string{"private.go": "elsewhere elsewhere"})
	write(t, root, map[string]string{
		".git/HEAD": "ref: refs/heads/fix/grafana-login\n", ".git/refs/heads/try/duckdb": "",
		"kubelet/health_probe.go": "func parseHTTPToken(shoppingList) { parseHTTPToken(shoppingList); typpo(a3f9c2, a3f9c2) }",
		"notes.txt":               "prose prose", ".env": "hunter hunter", "node_modules/leftpad/index.js": "",
	})
	if err := os.Symlink(outside, filepath.Join(root, "linked")); err != nil {
		t.Fatal(err)
	}
	names := survey(filepath.Join(root, "kubelet"))
	expect(t, names, "zephyr grafana duckdb kubelet health probe notes parse http token shopping",
		"shoppinglist typpo a3f9c2 prose hunter env leftpad private elsewhere")
	if names[0] != "zephyr" {
		t.Errorf("%q comes before the project's name", names[0])
	}
}

func TestAWorktreeGivesItsBranch(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"tree/.git": "gitdir: ../kept\n", "kept/HEAD": "ref: refs/heads/tailscale\n"})
	expect(t, survey(filepath.Join(dir, "tree")), "tailscale", "")
}

func TestOutsideAProjectNothingBelowIsRead(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	write(t, home, map[string]string{"Documents/divorce.txt": "", "tool.py": "inside inside"})
	expect(t, survey(home), "documents tool", "divorce inside")
	write(t, home, map[string]string{".git/HEAD": ""}) // as for dotfiles
	expect(t, survey(home), "documents tool", "divorce inside")
}

func TestALargeProjectIsReadOnlyInPart(t *testing.T) {
	root, files := t.TempDir(), map[string]string{".git/HEAD": ""}
	letters := func(n int) string { return fmt.Sprintf("%c%c", 'a'+n/26, 'a'+n%26) }
	for folder := range 12 {
		for file := range maxPerDirectory + 1 {
			files["dir"+letters(folder)+"/file"+letters(file)] = ""
		}
	}
	write(t, root, files)
	if _, found := walk(root); len(found) > maxEntries+maxPerDirectory {
		t.Errorf("%d files were looked at", len(found))
	}
	if names := survey(root); len(names) != Limit {
		t.Errorf("%d names", len(names))
	}
}

func TestNamesAreReadBesideTheTurnAndAgainWhenStale(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		project := NewProject(dir)
		settled := func() []string {
			project.Names()
			synctest.Wait()
			return project.Names()
		}
		write(t, dir, map[string]string{"first": ""})
		expect(t, project.Names(), "", "first")
		expect(t, settled(), "first", "")
		write(t, dir, map[string]string{"second": ""})
		expect(t, settled(), "first", "second")
		time.Sleep(2 * staleAfter)
		expect(t, settled(), "first second", "")
	})
}

func TestProseGivesItsProperNamesFirst(t *testing.T) {
	got := Proper("- Lives in Ilkley with Zoë.\n- Priyanka's iPhone is old. 我住在北京\n- lives near ILKLEY")
	if want := []string{"Ilkley", "Zoë", "iPhone", "lives", "priyanka"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestListsTakeTurns(t *testing.T) {
	if got := Merge([]string{"a", "b", "c"}, nil, []string{"A", "x"}); !slices.Equal(got, []string{"a", "b", "x", "c"}) {
		t.Errorf("got %q", got)
	}
}
