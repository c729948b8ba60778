package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/clipperhouse/uax29/v2/sentences"
)

const shortestCode = 4

var secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + sureName + `|\bpin\b`) })

// discreet drops the sentences of a summary that may hold a secret. A model retells one in ways that no
// pattern foresees, so naming a secret is enough, and so is a code from a message that gave one away.
func discreet(summary string, said []string) string {
	var codes []string
	for _, message := range said {
		if HasSecret(message) {
			codes = slices.AppendSeq(codes, strings.FieldsFuncSeq(message, func(r rune) bool { return !spacedLetter(r) }))
		}
	}
	codes = slices.DeleteFunc(codes, func(word string) bool {
		return len(word) < shortestCode || !strings.ContainsFunc(word, unicode.IsDigit)
	})
	var kept strings.Builder
	for all := sentences.FromString(summary); all.Next(); {
		sentence := all.Value()
		retold := slices.ContainsFunc(codes, func(code string) bool { return mentions(sentence, code) })
		switch {
		case !retold && !secretName().MatchString(sentence) && !idNumber().MatchString(sentence) && !HasSecret(sentence):
			kept.WriteString(sentence)
		case strings.HasSuffix(sentence, "\n"):
			kept.WriteByte('\n')
		}
	}
	return kept.String()
}
