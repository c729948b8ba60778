package lang

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTranslationKeepsOutsideText(f *testing.F) {
	f.Add("task 7 could not be saved: write /a b: no space left on device")
	f.Add("100%s of %[9]d; it is empty. 好")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		if got := toChinese(text); !utf8.ValidString(got) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q became %q", text, got)
		}
		if got := toChinese(fmt.Sprintf("%q is not in the document", text)); !strings.Contains(got, fmt.Sprintf("%q", text)) {
			t.Errorf("%q is missing from %q", text, got)
		}
	})
}
