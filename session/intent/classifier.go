package intent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"unicode"
)

// The embedding says what a request is about. Its words, and the first ones above all, say whether it asks, tells or orders.
const (
	wordSlots    = 1 << 14
	meaningScale = 3
	wordScale    = 0.5
	epochs       = 20
	learningRate = 0.1      // at first; it falls to nothing, so that the last examples do not sway the result
	decay        = 0.6      // of the weights in each epoch, times that rate
	slightest    = 1e-3     // of the errors that are worth a step
	grain        = 1.0 / 32 // to which the weights are rounded, so that they pack small
)

// A classifier is a multinomial logistic regression.
type classifier struct {
	Kinds   []kind
	Meaning [][]float32 // a row of weights for each kind
	Words   [][]float32
	// What it was fitted to: a digest of the examples, and the embedding model's vector of signed.
	Lesson    [sha256.Size]byte
	Signature []float32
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

// slots hashes the words of text, their pairs, and how it opens and ends. The slot of its language serves as the bias.
func slots(text string) (found []int) {
	const opening = 3
	features, last, head, all := []string{strconv.FormatBool(isChinese(text))}, "^", "^", words(text)
	for i, word := range all {
		if unicode.IsDigit(rune(word[0])) {
			word = "0"
		}
		features, last = append(features, word, last+" "+word, all[0]+"&"+word), word
		if head += word + " "; i < opening {
			features = append(features, head)
		}
	}
	// Told what the wording names, it need only learn the near misses of that, and not every subject that a request may have.
	if action, m := named(text); action != "" {
		wording := fmt.Sprint("=", action, m.ambiguous)
		features = append(features, wording, wording)
	}
	for _, feature := range append(features, last+" $") {
		found = append(found, int(crc32.ChecksumIEEE([]byte(feature))%wordSlots))
	}
	return found
}

func (c classifier) chances(vector []float32, slots []int) []float64 {
	chances, total := make([]float64, len(c.Kinds)), 0.0
	for k := range chances {
		score := meaningScale * dot(vector, c.Meaning[k])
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

// guesses ranks the kinds for a text and its vector. Without a vector it goes by the words.
func (c classifier) guesses(text string, vector []float32) (ranked []guess) {
	for k, chance := range c.chances(vector, slots(text)) {
		ranked = append(ranked, guess{c.Kinds[k], chance})
	}
	slices.SortStableFunc(ranked, func(a, b guess) int { return cmp.Compare(b.chance, a.chance) })
	return ranked
}

// train gives the same result for the same examples.
func train(examples []example) (c classifier) {
	for _, e := range examples {
		if !slices.Contains(c.Kinds, e.kind) {
			c.Kinds = append(c.Kinds, e.kind)
			c.Meaning, c.Words = append(c.Meaning, make([]float32, len(examples[0].vector))), append(c.Words, make([]float32, wordSlots))
		}
	}
	order := rand.New(rand.NewPCG(1, 1))
	for epoch := range epochs {
		rate := learningRate * float32(epochs-epoch) / epochs
		c.adjust(func(weight float32) float32 { return weight * (1 - decay*rate) })
		for _, i := range order.Perm(len(examples)) {
			c.learn(examples[i], rate)
		}
	}
	c.adjust(func(weight float32) float32 { return float32(int(math.Round(float64(weight/grain)))) * grain })
	return c
}

func (c classifier) adjust(change func(weight float32) float32) {
	for _, row := range slices.Concat(c.Meaning, c.Words) {
		for i, weight := range row {
			row[i] = change(weight)
		}
	}
}

func (c classifier) learn(e example, rate float32) {
	for k, chance := range c.chances(e.vector, e.slots) {
		if c.Kinds[k] == e.kind {
			chance--
		}
		if math.Abs(chance) < slightest {
			continue
		}
		step := -rate * float32(chance)
		for i, value := range e.vector {
			c.Meaning[k][i] += step * meaningScale * value
		}
		for _, slot := range e.slots {
			c.Words[k][slot] += step * wordScale
		}
	}
}
