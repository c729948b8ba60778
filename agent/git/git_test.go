package git_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"qwenaudio/agent/git"
)

type project struct {
	git.Project
	t *testing.T
}

// newProject runs a script in a new repository, which has a `commit` command.
func newProject(t *testing.T, script string) project {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	p := project{git.Project(t.TempDir()), t}
	p.sh("git init -q; " + script)
	return p
}

func (p project) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", "commit() { git add -A; git -c user.name=u -c user.email=u@localhost commit -qm c; }; "+script)
	cmd.Dir = string(p.Project)
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (p project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// task takes the two snapshots around a script.
func (p project) task(script string) (before, after string) {
	p.t.Helper()
	index := filepath.Join(p.t.TempDir(), "index")
	baseline, err := p.Begin(index)
	p.must(err)
	p.must(p.Keep("t/before", baseline.Tree))
	p.sh(script)
	after, err = p.End(index, baseline)
	p.must(err)
	p.must(p.Keep("t/after", after))
	return baseline.Tree, after
}

// files is every path, with the content of the files.
func (p project) files() string {
	return p.sh(`find . -name .git -prune -o -type f -exec cksum {} + -o -print | sort; find . -name .git -prune -o -type f -perm -100 -print | sort`)
}

func TestUndoRestoresEveryFile(t *testing.T) {
	for name, story := range map[string]struct{ project, task string }{
		"odd names":          {`echo 1 > "a b.txt"; mkdir 文档; echo 1 > 文档/说明.md; echo 1 > '*'; commit`, `echo 2 >> "a b.txt"; rm 文档/说明.md '*'; echo 1 > ./-n; echo 1 > "$(printf 'x\ny')"`},
		"binary":             {`printf 'a\0b' > x.bin; commit`, `printf 'c\0d' > x.bin; printf '\0' > y.bin`},
		"unborn HEAD":        {`echo 1 > a`, `echo 2 > a; mkdir -p x/y/z; echo 1 > x/y/z/b`},
		"empty":              {`:`, `echo 1 > a`},
		"dirty and staged":   {`echo 1 > a; commit; echo 2 > a; git add a; echo 3 > a; echo 1 > new`, `echo 4 > a; rm new`},
		"modes and links":    {`echo 1 > a; echo 1 > b; chmod +x b; ln -s a l; commit`, `chmod +x a; chmod -x b; rm l; echo 1 > l`},
		"file and directory": {`echo 1 > a; mkdir d e; echo 1 > d/x; echo 1 > e/x; commit`, `rm -r a d e; mkdir a; echo 1 > a/x; echo 1 > d; ln -s a e`},
		"a commit and a gc":  {`echo 1 > a; commit; echo 1 > new`, `echo 2 > a; echo 2 > new; commit; git gc -q --prune=now`},
		"no longer ignored":  {`printf '.env\nlib/\n' > .gitignore; echo key > .env; mkdir lib; echo 1 > lib/x; commit`, `: > .gitignore`},
		"newly ignored":      {`echo 1 > a; commit; echo 1 > notes`, `echo notes > .gitignore; echo 2 > notes`},
		"a repository in it": {`echo 1 > a; git init -q inner; echo 1 > inner/x`, `echo 2 > a`},
		"CRLF":               {`git config core.autocrlf true; printf '1\r\n' > a; commit`, `printf '2\r\n' > a`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, story.project)
			want := p.files()
			before, after := p.task(story.task)
			p.sh("git gc -q --prune=now")
			p.must(p.Carry(after, before))
			if got := p.files(); got != want {
				t.Errorf("got\n%swant\n%s", got, want)
			}
		})
	}
}

func TestTheUsersOwnGitIsLeftAlone(t *testing.T) {
	p := newProject(t, `echo 1 > a; commit; echo 2 > a; git -c user.name=u -c user.email=u@localhost stash -q; echo 3 > a; git add a; echo 1 > key; chmod 600 key
		mkdir -p .git/hooks
		for hook in reference-transaction post-index-change post-checkout; do printf '#!/bin/sh\necho ran > "%s/.git/hooked"' "$PWD" > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`)
	const state = `cksum .git/index; git branch -av; git stash list; git log --all --oneline; cat .git/hooked 2>/dev/null || :; ls -l key | cut -c1-10`
	want := p.sh(state)
	before, after := p.task("echo 4 > a; echo 2 > key")
	p.must(p.Carry(after, before))
	worktree := filepath.Join(t.TempDir(), "copy")
	p.must(p.AddWorktree(worktree, before))
	p.must(p.RemoveWorktree(worktree))
	if got := p.sh(state); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestUndoKeepsLaterEditsOrChangesNothing(t *testing.T) {
	p := newProject(t, "seq 9 > a; seq 9 > b; commit")
	before, after := p.task("(echo one; seq 2 9) > a; (echo one; seq 2 9) > b; echo 1 > c; echo 1 > d")
	p.sh("echo ten >> a; (echo mine; seq 2 9) > b; echo mine >> c; rm d")
	want := p.files()
	if conflict, _ := errors.AsType[git.Conflict](p.Carry(after, before)); conflict.Error() != "b, c" || p.files() != want {
		t.Fatalf("the conflict is %q, and the files are\n%s", conflict, p.files())
	}
	p.sh("seq 9 > b; rm c")
	p.must(p.Carry(after, before))
	if got, want := p.sh("cat a"), p.sh("seq 9; echo ten"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestUndoOverwritesNothingThatTookAFilesPlace(t *testing.T) {
	for _, since := range []string{"echo a > .gitignore; echo mine > a", "mkdir a; echo mine > a/x"} {
		p := newProject(t, "echo 1 > a; echo 1 > b; commit")
		before, after := p.task("rm a; echo 2 > b")
		p.sh(since)
		if want := p.files(); p.Carry(after, before) == nil || p.files() != want {
			t.Errorf("after %q, the files are\n%s", since, p.files())
		}
	}
}

func TestAWorktreeHasTheUncommittedFilesToo(t *testing.T) {
	for _, history := range []string{"echo 0 > a; commit", ":"} {
		p := newProject(t, history+"; echo 1 > a; echo 1 > notes")
		base, _ := p.task(":")
		copied := project{git.Project(filepath.Join(t.TempDir(), "我的 copy")), t}
		p.must(p.AddWorktree(string(copied.Project), base))
		copied.sh("echo 2 >> a; echo notes > .gitignore")
		now, err := copied.Since(base)
		p.must(err)
		p.must(p.Carry(base, now))
		if got := p.sh("cat a notes .gitignore"); got != "1\n2\n1\nnotes\n" {
			t.Errorf("got %q", got)
		}
	}
}

func TestALongDiffIsCutAndAHugeFileLeftOut(t *testing.T) {
	p := newProject(t, ":")
	before, after := p.task("seq 100000 > 数字; dd if=/dev/null of=video bs=1048576 seek=51 2>/dev/null")
	changes, err := p.Changes(before, after)
	if p.must(err); len(changes) != 1 || changes[0] != (git.Change{Path: "数字", Added: 100000}) {
		t.Errorf("got %+v", changes)
	}
	diff, err := p.Diff(before, after, 1000)
	if p.must(err); !strings.Contains(diff, "+++ b/数字\n") || !strings.HasSuffix(diff, after+"\n") || len(diff) > 1200 {
		t.Errorf("got %q", diff)
	}
}
