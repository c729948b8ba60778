package whisper

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"qwenaudio/internal/speech/layers"
)

// englishOnlyTokens is the vocabulary size of the ".en" models.
const englishOnlyTokens = 51864

// A vocabulary maps tokens to text, and knows the ones that steer the decoder.
type vocabulary struct {
	Pieces                                         [][]byte // of every token below End
	End, Start, Previous, Transcribe, NoTimestamps int
	Languages                                      map[string]int // empty in an English-only model
}

func readVocabulary(dir string, size int) (vocabulary, error) {
	ids, err := readTokenIDs(dir)
	if err != nil {
		return vocabulary{}, err
	}
	var v vocabulary
	for name, id := range map[string]*int{
		"endoftext": &v.End, "startoftranscript": &v.Start, "startofprev": &v.Previous,
		"transcribe": &v.Transcribe, "notimestamps": &v.NoTimestamps,
	} {
		if *id = ids["<|"+name+"|>"]; *id <= 0 || *id >= size {
			return v, fmt.Errorf("its tokenizer lacks <|%s|>", name)
		}
	}
	v.Pieces, v.Languages = make([][]byte, v.End), map[string]int{}
	alphabet := byteAlphabet()
	for token, id := range ids {
		switch {
		case id >= 0 && id < v.End:
			for _, r := range token {
				v.Pieces[id] = append(v.Pieces[id], alphabet[r])
			}
		case id > v.Start && id < v.Transcribe && token != "<|translate|>" && size != englishOnlyTokens:
			v.Languages[strings.Trim(token, "<|>")] = id
		}
	}
	return v, nil
}

// readTokenIDs reads tokenizer.json, or else the older pair of files.
func readTokenIDs(dir string) (map[string]int, error) {
	var tokenizer struct {
		Model struct{ Vocab map[string]int }
		Added []struct {
			ID      int
			Content string
		} `json:"added_tokens"`
	}
	ids := map[string]int{}
	err := layers.ReadJSON(filepath.Join(dir, "tokenizer.json"), &tokenizer)
	if errors.Is(err, os.ErrNotExist) {
		err = errors.Join(layers.ReadJSON(filepath.Join(dir, "vocab.json"), &ids), layers.ReadJSON(filepath.Join(dir, "added_tokens.json"), &ids))
	}
	if errors.Is(err, os.ErrNotExist) {
		return nil, errors.New("it needs tokenizer.json, or vocab.json and added_tokens.json; copy them from the Whisper that it was tuned from")
	}
	maps.Copy(ids, tokenizer.Model.Vocab)
	for _, token := range tokenizer.Added {
		ids[token.Content] = token.ID
	}
	return ids, err
}

// byteAlphabet undoes GPT-2's spelling of bytes, which moves the unprintable ones past U+00FF.
func byteAlphabet() map[rune]byte {
	alphabet, moved := map[rune]byte{}, rune(256)
	for b := range rune(256) {
		if b > ' ' && b <= '~' || b > 0xa0 && b != 0xad {
			alphabet[b] = byte(b)
		} else {
			alphabet[moved] = byte(b)
			moved++
		}
	}
	return alphabet
}

// text joins tokens before reading them as UTF-8, as a character may span several.
func (v vocabulary) text(tokens []int) string {
	var text []byte
	for _, token := range tokens {
		text = append(text, v.Pieces[token]...)
	}
	return strings.ToValidUTF8(string(text), "")
}

// tokens spells a short text with the longest pieces that fit. It is nil if there is no piece for some part.
func (v vocabulary) tokens(text string) (tokens []int) {
	for rest := []byte(text); len(rest) > 0; {
		best, length := 0, 0
		for id, piece := range v.Pieces {
			if len(piece) > length && bytes.HasPrefix(rest, piece) {
				best, length = id, len(piece)
			}
		}
		if length == 0 {
			return nil
		}
		tokens, rest = append(tokens, best), rest[length:]
	}
	return tokens
}

func (v vocabulary) likeliestLanguage(scores []float32) int {
	return slices.MaxFunc(slices.Sorted(maps.Values(v.Languages)), func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
}
