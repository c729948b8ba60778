package whisper

import (
	"context"
	"slices"
)

// simplifiedContext settles which Chinese script Whisper writes. Without it, it picks either at random.
// English gets no context: one of everyday requests made other speech worse, and was repeated on hearing a noise.
const simplifiedContext = "我们说普通话，这里写的是简体字。"

// begin asks for a plain transcript in the speaker's language, and scores its first token.
func (d *decoding) begin(ctx context.Context) ([]float32, error) {
	words, language := d.words, d.language
	if language == 0 && len(words.Languages) > 0 {
		scores, err := d.read(ctx, words.Start)
		if err != nil {
			return nil, err
		}
		language, d.steps, d.past = words.likeliestLanguage(scores), nil, nil
	}
	d.english = language == words.Languages["en"] // both are 0 in an English-only model
	prompt := []int{words.Start, language, words.Transcribe, words.NoTimestamps}
	switch {
	case language == 0:
		prompt = []int{words.Start, words.NoTimestamps}
	case language == words.Languages["zh"] && d.chineseContext != nil:
		prompt = slices.Concat([]int{words.Previous}, d.chineseContext, prompt)
	}
	return d.read(ctx, prompt...)
}
