package session

import (
	"unicode"
	"unicode/utf8"
)

// Tokens is a generous estimate of a message's size, since endpoints do not lend their tokenizers.
func Tokens(text string) int {
	const framing, quartersPerToken = 6, 4
	quarters := 0
	for _, r := range text {
		switch {
		case r >= 0x2E80: // Chinese, Japanese, Korean, emoji
			quarters += 4
		case r >= utf8.RuneSelf:
			quarters += 2
		case unicode.IsLetter(r) || r == ' ':
			quarters++
		default: // digits and signs are mostly a token each
			quarters += 4
		}
	}
	return framing + quarters/quartersPerToken
}

// Tokens estimates the exchange's size.
func (e Exchange) Tokens() int {
	total := Tokens(e.Question())
	for _, step := range e.Steps {
		total += Tokens(step.Text)
		for _, call := range step.Calls {
			total += Tokens(call.Name+call.Arguments) + Tokens(call.Result)
		}
	}
	return total
}
