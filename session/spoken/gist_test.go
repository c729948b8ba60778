package spoken

import "testing"

func TestGist(t *testing.T) {
	for markdown, want := range map[string]string{
		"All **14 tests** pass on version 1.26 now. More follows.":   "All 14 tests pass on version 1.26 now.",
		"Done.\n\n```sh\nrm -r x\n```\n\nThe cache is gone. Also x.": "Done. The cache is gone.",
		"一共 12,480 行，其中测试 3,105 行。其余见下表。":                            "一共 12,480 行，其中测试 3,105 行。",
		"| a | b |\n|---|---|\n| 1 | 2 |":                            "",
	} {
		if got := Gist(markdown); got != want {
			t.Errorf("the gist of %q is %q, want %q", markdown, got, want)
		}
	}
}
