package git_test

import (
	"strings"
	"testing"
)

func TestTheUncommittedDiffRunsNothingThatTheRepositoryNames(t *testing.T) {
	p := newProject(t, `echo old >a; echo old >b; printf 'a filter=x=y diff=z\nb filter=long\n' >.gitattributes; commit
		echo staged >b; git add b; echo unstaged >a; touch b; echo new >untracked
		for key in filter.x=y.clean filter.long.process diff.z.textconv diff.z.command diff.external core.fsmonitor core.pager; do
			git config "$key" 'touch ran; cat'
		done
		git config filter.long.required true`)
	diff, err := p.Uncommitted(t.Context(), 1000)
	if p.must(err); !strings.Contains(diff, "+staged") || !strings.Contains(diff, "+unstaged") || strings.Contains(diff, "untracked") {
		t.Errorf("got %s", diff)
	}
	if strings.Contains(p.sh("ls"), "ran") {
		t.Error("git ran the repository's program")
	}
	if diff, err = p.Uncommitted(t.Context(), 10); err != nil || len(diff) != 11 {
		t.Errorf("past the limit, got %q, %v", diff, err)
	}
}

func TestBeforeTheFirstCommitAllThatIsStagedIsUncommitted(t *testing.T) {
	p := newProject(t, `echo first >a; git add a`)
	if diff, err := p.Uncommitted(t.Context(), 1000); err != nil || !strings.Contains(diff, "+first") {
		t.Errorf("got %q, %v", diff, err)
	}
}
