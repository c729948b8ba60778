package whisper

import (
	"context"
	"slices"
	"strings"

	"qwenaudio/assets"
)

// simplifiedContext settles which Chinese script Whisper writes. Without it, it picks either at random.
const simplifiedContext = "我们说普通话，这里写的是简体字。"

// contexts are given as the text so far, by language. The English one is a few everyday requests, which make
// their words and their way of writing times likelier. None deletes or starts anything, as Whisper may repeat one.
func (v vocabulary) contexts() map[int][]int {
	contexts := map[int][]int{}
	for language, text := range map[string]string{"zh": simplifiedContext, "en": " " + assets.Prompt("hearing")} {
		// An English-only model has no token for a language, and files English under 0.
		if token, known := v.Languages[language]; known || language == "en" {
			if spelled := v.tokens(text); spelled != nil {
				contexts[token] = slices.Insert(spelled, 0, v.Previous)
			}
		}
	}
	return contexts
}

// quotesContext reports a text that has no word but those of the English context.
func (m *Model) quotesContext(g guess) bool {
	given, words := strings.Fields(string(fold([]byte(assets.Prompt("hearing"))))), m.wordsOf(g)
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(given, word) })
}

// begin asks for a plain transcript in the speaker's language, and scores its first token.
// Unprompted, it gives no English context.
func (d *decoding) begin(ctx context.Context, unprompted bool) ([]float32, error) {
	words, language := d.words, d.language
	if language == 0 && len(words.Languages) > 0 {
		scores, err := d.read(ctx, words.Start)
		if err != nil {
			return nil, err
		}
		language, d.steps, d.past = words.likeliestLanguage(scores), nil, nil
	}
	prompt := []int{words.Start, language, words.Transcribe, words.NoTimestamps}
	if language == 0 {
		prompt = []int{words.Start, words.NoTimestamps}
	}
	if d.english = language == words.Languages["en"]; !unprompted || !d.english {
		prompt = slices.Concat(d.contexts[language], prompt)
	}
	return d.read(ctx, prompt...)
}
