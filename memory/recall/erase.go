package recall

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"slices"
	"strings"

	"qwenaudio/internal/plain"
	"qwenaudio/internal/safefile"
)

const erasuresVersion = 1

// erasures know erased texts again without holding them. They are kept apart from the index, which may be deleted.
type erasures struct {
	Version int           `json:"version"`
	Salt    string        `json:"salt"`
	Texts   []fingerprint `json:"texts"`

	revision int64
}

type fingerprint struct {
	Words int `json:"words"`
	// Sum of the words' weights picks the few places of a text that are worth hashing.
	Sum    uint16 `json:"sum"`
	SHA256 string `json:"sha256"`
}

func readErasures(path string) (erasures, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return erasures{Version: erasuresVersion, Salt: rand.Text()}, nil
	}
	erased := erasures{revision: shortHash(content)}
	if err == nil {
		err = json.Unmarshal([]byte(plain.Decode(content)), &erased)
	}
	if erased.Version > erasuresVersion {
		return erased, fmt.Errorf("%s was written by a newer qwenaudio: upgrade to search the past", path)
	}
	if err != nil {
		return erased, fmt.Errorf("cannot read %s: restore it, or delete it to let erased text be recalled again: %w", path, err)
	}
	return erased, nil
}

// weigh returns running sums: element i is the weight of the first i words.
func weigh(words []string) []uint16 {
	sums := make([]uint16, len(words)+1)
	for i, word := range words {
		weight := fnv.New32a()
		weight.Write([]byte(word))
		sums[i+1] = sums[i] + uint16(weight.Sum32())
	}
	return sums
}

func (e erasures) hash(words []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(e.Salt+strings.Join(words, " "))))
}

func (e erasures) fingerprint(words []string) fingerprint {
	return fingerprint{len(words), weigh(words)[len(words)], e.hash(words)}
}

// Holding returns a test for the words of any of texts, in order, as an erasure finds them.
func Holding(texts []string) func(text string) bool {
	var sought erasures
	for _, text := range texts {
		sought.Texts = append(sought.Texts, sought.fingerprint(wordsOf(plain.Text(text))))
	}
	return sought.within
}

// Erased returns a test for all that has been erased.
func (x *Index) Erased() (func(text string) bool, error) {
	erased, err := readErasures(x.erasedPath)
	return erased.within, err
}

// within reports whether text holds the words of an erased one, in order.
func (e erasures) within(text string) bool {
	if len(e.Texts) == 0 {
		return false
	}
	words := wordsOf(text)
	sums := weigh(words)
	for _, erased := range e.Texts {
		for from, to := 0, max(erased.Words, 1); to <= len(words); from, to = from+1, to+1 {
			if sums[to]-sums[from] == erased.Sum && e.hash(words[from:to]) == erased.SHA256 {
				return true
			}
		}
	}
	return false
}

// Erase returns once nothing that holds the text's words can be recalled, or is left in the index.
func (x *Index) Erase(ctx context.Context, text string) error {
	words := wordsOf(plain.Text(text))
	if len(words) == 0 {
		return nil
	}
	err := x.locked(ctx, func() error {
		erased, err := readErasures(x.erasedPath)
		added := erased.fingerprint(words)
		if err != nil || slices.Contains(erased.Texts, added) {
			return err
		}
		erased.Texts = append(erased.Texts, added)
		content, _ := json.Marshal(erased) // plain structs always encode
		return safefile.Replace(x.erasedPath, append(content, '\n'))
	})
	if err != nil || !x.Exists() {
		return err
	}
	return x.use(ctx, x.newUpdate().advance)
}

// Purge returns once the index has no trace of what the sources no longer hold.
func (x *Index) Purge(ctx context.Context) error {
	if !x.Exists() {
		return nil
	}
	return x.use(ctx, func(db *sql.DB) error {
		if err := x.newUpdate().advance(db); err != nil {
			return err
		}
		return scrub(db)
	})
}

// scrub rewrites the file. Until then the words of a deleted passage are only marked as deleted.
func scrub(db *sql.DB) error {
	_, err := db.Exec("INSERT INTO words (words) VALUES ('optimize'); VACUUM")
	return err
}
