package intent

import (
	"cmp"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"unicode"
)

// The embedding says what a request is about. Its words, and the first ones above all, say whether it asks, tells or orders.
const (
	wordSlots    = 4096
	meaningScale = 3
	wordScale    = 0.8
	epochs       = 40
	learningRate = 0.1
	decay        = 0.96 // of the weights, in each epoch
)

// training is part of a saved classifier's name, so it holds whatever changes the result.
const training = "2"

// A classifier is a multinomial logistic regression.
type classifier struct {
	Kinds   []kind
	Meaning [][]float32 // a row of weights for each kind
	Words   [][]float32
}

// A guess is a kind and its probability.
type guess struct {
	kind   kind
	chance float64
}

func dot(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

// slots hashes the words of text, their pairs, and its opening. Every text has the slot of "", which serves as the bias.
func slots(text string) (found []int) {
	features, last := []string{""}, "^"
	for _, word := range words(text) {
		if unicode.IsDigit(rune(word[0])) {
			word = "0"
		}
		features, last = append(features, word, last+" "+word), word
	}
	for _, feature := range features {
		found = append(found, int(crc32.ChecksumIEEE([]byte(feature))%wordSlots))
	}
	return found
}

func (c classifier) chances(vector []float32, slots []int) []float64 {
	chances, total := make([]float64, len(c.Kinds)), 0.0
	for k := range chances {
		score := meaningScale * dot(c.Meaning[k], vector)
		for _, slot := range slots {
			score += wordScale * c.Words[k][slot]
		}
		chances[k] = math.Exp(float64(score))
		total += chances[k]
	}
	for k := range chances {
		chances[k] /= total
	}
	return chances
}

// guesses ranks the kinds for a text and its vector.
func (c classifier) guesses(text string, vector []float32) (ranked []guess) {
	for k, chance := range c.chances(vector, slots(text)) {
		ranked = append(ranked, guess{c.Kinds[k], chance})
	}
	slices.SortStableFunc(ranked, func(a, b guess) int { return cmp.Compare(b.chance, a.chance) })
	return ranked
}

// train gives the same result for the same examples.
func train(examples []example) (c classifier) {
	hashed := make([][]int, len(examples))
	for i, e := range examples {
		if hashed[i] = slots(e.text); !slices.Contains(c.Kinds, e.kind) {
			c.Kinds = append(c.Kinds, e.kind)
			c.Meaning, c.Words = append(c.Meaning, make([]float32, len(e.vector))), append(c.Words, make([]float32, wordSlots))
		}
	}
	order := rand.New(rand.NewPCG(1, 1))
	for range epochs {
		for _, row := range slices.Concat(c.Meaning, c.Words) {
			for i := range row {
				row[i] *= decay
			}
		}
		for _, i := range order.Perm(len(examples)) {
			c.learn(examples[i], hashed[i])
		}
	}
	return c
}

func (c classifier) learn(e example, slots []int) {
	for k, chance := range c.chances(e.vector, slots) {
		if c.Kinds[k] == e.kind {
			chance--
		}
		step := float32(-learningRate * chance)
		for i, value := range e.vector {
			c.Meaning[k][i] += step * meaningScale * value
		}
		for _, slot := range slots {
			c.Words[k][slot] += step * wordScale
		}
	}
}
