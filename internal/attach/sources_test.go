package attach

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"qwenaudio/internal/tmux"
)

func TestAFileWithASourcesNameStaysAttachable(t *testing.T) {
	folder(t, map[string]int{"diff": 1, "pane": 2, "diff.txt": 3})
	text := `Compare @diff, (@clipboard) and @diff with @./diff @"pane" @diff.txt ` + "`@pane` me@pane"
	if got := Sources(text); !slices.Equal(got, []Source{Diff, Clipboard}) {
		t.Errorf("it names %q", got)
	}
	parts, _, err := Read(text, Quote{Source: Diff, Text: "+x"})
	_, files, _ := Unpack(parts)
	var got []string
	for _, file := range files {
		if got = append(got, file.Name); file.Quote != (file.Name == "changes.diff") {
			t.Errorf("got %+v", file)
		}
	}
	if err != nil || !slices.Equal(got, []string{"changes.diff", "diff", "pane", "diff.txt"}) || Mention("diff") != "@./diff" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestASourceThatCannotBeReadSaysWhy(t *testing.T) {
	folder(t, nil)
	for source, want := range map[Source]string{Pane: "@pane: this terminal is not in tmux", Diff: "@diff: this directory is in no git repository"} {
		if _, err := Capture(t.Context(), []Source{source}, tmux.Place{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
	for text, want := range map[string]string{" \n": "empty", "PNG\x00": "not text", strings.Repeat("x", MaxFileBytes+1): "over the limit"} {
		if err := checkText(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestAVoiceReadsBothEndsOfALongQuote(t *testing.T) {
	for _, filler := range []string{"a line\n", "字"} {
		got := Excerpt("first\x1b[2J"+strings.Repeat(filler, 10_000)+"last", 2)
		if len(got) > excerptBytes/2+50 || !strings.HasPrefix(got, "first[2J") || !strings.HasSuffix(got, "last") || !strings.Contains(got, "left out") || !utf8.ValidString(got) {
			t.Errorf("got %d bytes: %q", len(got), got)
		}
	}
}
