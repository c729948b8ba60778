package recall

import (
	"strings"
	"testing"
)

func FuzzATextIsFoundByItsOwnWords(f *testing.F) {
	f.Add(`NEAR("it's" OR x*) 我们去北京 don't ÉTÉ 3.14`)
	f.Fuzz(func(t *testing.T, text string) {
		indexed := " " + indexTerms(text) + " "
		for _, term := range queryTerms(text, true) {
			if inside := term[1 : len(term)-1]; strings.Contains(inside, `"`) || !strings.Contains(indexed, " "+inside+" ") {
				t.Errorf("%s is not among %q", term, indexed)
			}
		}
	})
}
