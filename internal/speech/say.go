package speech

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxPhrase is the most characters that Say takes. A voice's memory grows with the square of a sentence.
const MaxPhrase = 1000

// Silence around a phrase, in milliseconds.
const (
	leadMargin    = 10
	wordPause     = 20
	clausePause   = 150
	sentencePause = 300
)

// usualRate is reported with no samples, so that a caller never divides by zero.
const usualRate = 22050

// Say speaks one phrase. The sound starts at once, and ends with the pause that
// its punctuation calls for, so phrases can be played back to back. Text with
// nothing to pronounce gives no samples and no error.
func (w *Worker) Say(ctx context.Context, text string) (pcm []int16, rate int, err error) {
	if length := utf8.RuneCountInString(text); length > MaxPhrase {
		return nil, 0, fmt.Errorf("a phrase of %d characters is too long to speak; the limit is %d", length, MaxPhrase)
	}
	text = pronounceable(text)
	if !strings.ContainsFunc(text, isWordRune) {
		return nil, usualRate, nil
	}
	spoken, err := w.call(ctx, request{Part: partVoice, Text: text})
	if err != nil {
		return nil, 0, err
	}
	if len(spoken.PCM) == 0 {
		return nil, usualRate, nil
	}
	return withPause(spoken.PCM, spoken.Rate, pauseAfter(text)), spoken.Rate, nil
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// pronounceable drops control characters, and the emoji and pictures whose names espeak-ng would read out.
func pronounceable(text string) string {
	text = strings.Map(func(r rune) rune {
		picture := unicode.In(r, unicode.So, unicode.Sk, unicode.Me, unicode.Variation_Selector) && !strings.ContainsRune("°℃℉", r)
		if picture || unicode.In(r, unicode.Cc, unicode.Co, unicode.Cf) && !unicode.Is(unicode.Join_Control, r) {
			return ' '
		}
		return r
	}, text)
	text = strings.Join(strings.Fields(text), " ")
	// Of two full stops espeak-ng holds one back, and says "dot" before the next phrase.
	if strings.HasSuffix(text, "..") && !strings.HasSuffix(text, "...") {
		return text[:len(text)-1]
	}
	return text
}

func pauseAfter(text string) int {
	ending := text[len(strings.TrimRightFunc(text, func(r rune) bool { return !isWordRune(r) })):]
	switch {
	case strings.ContainsAny(ending, ".!?…。！？"):
		return sentencePause
	case strings.ContainsAny(ending, ",;:—，；：、"):
		return clausePause
	default:
		return wordPause
	}
}

// withPause replaces the voice's own silence, which differs from phrase to phrase, by this many milliseconds at the end.
func withPause(pcm []int16, rate, pause int) []int16 {
	// 40 dB below the peak is still under the first breath of an "f" or "h".
	threshold := slices.Max(pcm) / 100
	audible := func(sample int16) bool { return sample > threshold || sample < -threshold }
	first := slices.IndexFunc(pcm, audible)
	if first < 0 {
		return nil
	}
	end := len(pcm)
	for !audible(pcm[end-1]) {
		end--
	}
	end += pause * rate / 1000
	padded := append(pcm, make([]int16, max(end-len(pcm), 0))...)
	return padded[max(first-leadMargin*rate/1000, 0):end]
}
