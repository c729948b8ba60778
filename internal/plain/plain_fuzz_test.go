package plain

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzNoControlSurvivesHoweverTextIsSplit(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\x1b\x00"), 1)
	f.Add([]byte("a\x1b]0;x\a\u009b2J\xc2\x00\x9b\r\n\u202e"), 4)
	f.Fuzz(func(t *testing.T, content []byte, at int) {
		at = min(max(at, 0), len(content))
		for _, text := range []string{Text(Decode(content)), Text(string(content[:at])) + Text(string(content[at:]))} {
			if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\a\b\r\x1b\u009b\u009d\u202e") {
				t.Errorf("got %q", text)
			}
			if clipped := Clip(text, at+1); utf8.RuneCountInString(clipped) > at+1 || !strings.HasPrefix(text, strings.TrimSuffix(clipped, "…")) {
				t.Errorf("%q was clipped to %q", text, clipped)
			}
		}
	})
}
