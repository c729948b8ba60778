package plain

import "testing"

func TestTextKeepsNothingThatATerminalObeys(t *testing.T) {
	if got, want := Text("a\x1b]52;c;x\a\u009b2J\r\u202eb\n\t中"), "a]52;c;x2Jb\n\t中"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Line(" a\n\x00 b\t"); got != "a b" {
		t.Errorf("got %q", got)
	}
}
