package recall

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"qwenaudio/internal/llm"
)

const (
	// batchSize is the most that DashScope takes at once.
	batchSize  = 10
	batchLimit = 2 * time.Minute
	// A search waits this long for its own vector, and as long again for those of new passages.
	meaningWait = 3 * time.Second
	// leastLikeness is the cosine below which a passage is about something else.
	leastLikeness = 0.25
)

// An Embedder turns texts into vectors.
type Embedder struct {
	// Name tells its vectors from those of other models.
	Name  string
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
}

// A meaning is a query's vector.
type meaning struct {
	model  string
	vector []byte
}

// understand embeds the query and, for a moment, the passages that have no vector yet.
func (x *Index) understand(ctx context.Context, q Query) (asked *meaning, behind bool, problem error) {
	asking, cancel := context.WithTimeout(ctx, meaningWait)
	defer cancel()
	vectors, err := q.Embedder.Embed(asking, []string{q.Words})
	if err != nil {
		return nil, false, fmt.Errorf("only the words were matched: %w", err)
	}
	asked = &meaning{q.Embedder.Name, pack(vectors[0])}
	if err := x.use(ctx, asked.dropMisfits); err != nil {
		return nil, false, err
	}
	waiting, cancel := context.WithTimeout(ctx, meaningWait)
	defer cancel()
	if err = x.Embed(waiting, *q.Embedder); err != nil && waiting.Err() != nil {
		return asked, true, errors.New("some passages are still being embedded, and were matched only by their words")
	} else if err != nil {
		return asked, false, fmt.Errorf("some passages were matched only by their words: %w", err)
	}
	return asked, false, nil
}

// dropMisfits starts afresh if the model's name has come to mean one with vectors of another size.
func (m meaning) dropMisfits(db *sql.DB) error {
	_, err := db.Exec(`DELETE FROM vectors WHERE (SELECT length(vector) FROM vectors WHERE model = ?1 AND length(vector) > 0 LIMIT 1) <> ?2
		AND model = ?1`, m.model, len(m.vector))
	return err
}

// A batch is passages on their way to a model.
type batch struct {
	ids, digests []int64
	texts        []string
}

// Embed gives every passage a vector, the latest first. The index is free while the model works.
func (x *Index) Embed(ctx context.Context, model Embedder) error {
	if err := x.embedding.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.embedding.Release(1)
	for {
		var next batch
		err := x.use(ctx, func(db *sql.DB) (err error) {
			next, err = unembedded(db, model.Name)
			return err
		})
		if err != nil || len(next.ids) == 0 {
			return err
		}
		vectors, err := model.packed(ctx, next.texts)
		if err == nil {
			err = x.use(ctx, func(db *sql.DB) error { return next.store(db, model.Name, vectors) })
		}
		if err != nil {
			return err
		}
	}
}

// unembedded needs no scan, because a model's vectors cover one stretch of ids, which grows at its ends.
func unembedded(db *sql.DB, model string) (next batch, err error) {
	var id, digest int64
	var title, text string
	for _, beyond := range []string{
		"id > (SELECT max(passage) FROM vectors WHERE model = ?) ORDER BY id",
		"id < (SELECT coalesce(min(passage), 1e18) FROM vectors WHERE model = ?) ORDER BY id DESC",
	} {
		err = each(db, []any{&id, &digest, &title, &text}, func() {
			next = batch{append(next.ids, id), append(next.digests, digest), append(next.texts, titled(title, text))}
		}, "SELECT id, digest, title, text FROM passages WHERE "+beyond+" LIMIT ?", model, batchSize)
		if err != nil || len(next.ids) > 0 {
			break
		}
	}
	return next, err
}

// packed gives a text that the model refuses an empty vector, so that it does not hold up the rest for ever.
func (e Embedder) packed(ctx context.Context, texts []string) (packed [][]byte, err error) {
	limited, cancel := context.WithTimeout(ctx, batchLimit)
	defer cancel()
	vectors, err := e.Embed(limited, texts)
	if !errors.Is(err, llm.ErrBadInput) {
		for _, vector := range vectors {
			packed = append(packed, pack(vector))
		}
		return packed, err
	}
	if len(texts) == 1 {
		// Some services refuse everything in this way, as when an account is in arrears.
		_, err := e.Embed(limited, []string{"hello"})
		return [][]byte{{}}, err
	}
	for i := range texts {
		one, err := e.packed(ctx, texts[i:i+1])
		if err != nil {
			return nil, err
		}
		packed = append(packed, one...)
	}
	return packed, nil
}

// store passes over a passage that was erased meanwhile.
func (b batch) store(db *sql.DB, model string, vectors [][]byte) error {
	return transact(db, func(tx *sql.Tx) error {
		for i, vector := range vectors {
			_, err := tx.Exec("INSERT OR IGNORE INTO vectors SELECT id, ?, ? FROM passages WHERE id = ? AND digest = ?", model, vector, b.ids[i], b.digests[i])
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// pack keeps a signed byte for each dimension, which is a quarter of the size and ranks almost the same.
func pack(vector []float32) []byte {
	largest := math.SmallestNonzeroFloat64
	for _, value := range vector {
		largest = max(largest, math.Abs(float64(value)))
	}
	packed := make([]byte, len(vector))
	for i, value := range vector {
		packed[i] = byte(int8(math.Round(float64(value) / largest * math.MaxInt8)))
	}
	return packed
}

func dot(a, b []byte) float64 {
	sum := 0
	for i, value := range b[:len(a)] {
		sum += int(int8(value)) * int(int8(a[i]))
	}
	return float64(sum)
}

func (m meaning) nearest(db *sql.DB, inScope func(int64) bool, count int) ([]int64, error) {
	near, own := leaders{count: count, floor: leastLikeness}, dot(m.vector, m.vector)
	var id int64
	var vector sql.RawBytes
	err := each(db, []any{&id, &vector}, func() {
		if len(vector) == len(m.vector) && inScope(id) {
			if cosine := dot(m.vector, vector) / math.Sqrt(own*dot(vector, vector)); cosine > near.floor {
				near.add(id, cosine)
			}
		}
	}, "SELECT passage, vector FROM vectors WHERE +model = ?", m.model)
	return near.ids(), err
}
