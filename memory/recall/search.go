package recall

import (
	"context"
	"database/sql"
	"math"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

const (
	// shortlist is how many passages BM25 scores. It takes a lookup for each, so a common word would take too long.
	shortlist = 500
	// rankDamping is the usual constant of reciprocal rank fusion.
	rankDamping = 60
)

// Found is the answer to a query.
type Found struct {
	api.Recollections
	// Behind means that the index still lacks passages or vectors: Update and Embed add them.
	Behind bool
}

// Search first brings the index up to date.
func (x *Index) Search(ctx context.Context, q Query) (found Found, err error) {
	if err := Check(q.Search); err != nil {
		return found, err
	}
	began, u := time.Now(), x.newUpdate()
	var asked *meaning
	rank := func(db *sql.DB) (err error) {
		found.Results, err = q.run(db, asked)
		return err
	}
	for ready := false; !ready && err == nil; {
		err = x.use(ctx, func(db *sql.DB) error {
			if err := u.advance(db); err != nil {
				return err
			}
			if ready = u.done || q.Patience > 0 && time.Since(began) > q.Patience; ready {
				return rank(db)
			}
			return nil
		})
	}
	if found.Behind = !u.done; found.Behind {
		u.warnings = append(u.warnings, "the index is being built, so the latest passages may be missing: ask again in a moment")
	}
	if err == nil && u.done && q.Embedder != nil && len(q.terms()) > 0 {
		var problem error
		asked, found.Behind, problem = x.understand(ctx, q)
		if u.warn(problem); asked != nil {
			err = x.use(ctx, func(db *sql.DB) error {
				if err := u.advance(db); err != nil { // the model took a while
					return err
				}
				return rank(db)
			})
		}
	}
	found.Warnings = u.warnings
	return found, err
}

func (q Query) run(db *sql.DB, asked *meaning) ([]api.Recollection, error) {
	// Some of the best are dropped later, as further parts of one turn.
	count := 3*q.limit() + 10
	terms := q.terms()
	if len(terms) == 0 && q.dated() {
		latest, err := selectIDs(db, "SELECT id FROM passages WHERE "+q.condition()+" ORDER BY at DESC, id LIMIT ?", count)
		if err != nil {
			return nil, err
		}
		return q.load(db, latest)
	}
	inScope, err := q.scope(db)
	if err != nil {
		return nil, err
	}
	ranked, err := byWords(db, terms, inScope, count)
	if err == nil && asked != nil {
		var near []int64
		near, err = asked.nearest(db, inScope, count)
		ranked = fuse(ranked, near)
	}
	if err != nil {
		return nil, err
	}
	return q.load(db, ranked)
}

// byWords ranks by BM25 the passages that have the most and the rarest of the terms.
func byWords(db *sql.DB, terms []string, inScope func(int64) bool, count int) ([]int64, error) {
	var last int64
	if err := db.QueryRow("SELECT coalesce(max(id), 0) FROM passages").Scan(&last); err != nil || len(terms) == 0 {
		return nil, err
	}
	weights := make([]float32, last+1) // by id
	for _, term := range terms {
		holders, err := selectIDs(db, "SELECT rowid AS id FROM words WHERE words MATCH ?1 AND rowid BETWEEN 0 AND ?2", term, last)
		if err != nil {
			return nil, err
		}
		rarity := float32(math.Log(1 + float64(last)/float64(len(holders))))
		for _, id := range holders {
			weights[id] += rarity
		}
	}
	candidates := leaders{count: shortlist}
	for id := last; id > 0; id-- {
		if weight := float64(weights[id]); weight > candidates.floor && inScope(id) {
			candidates.add(id, weight)
		}
	}
	// The plus keeps FTS5 from running the match once for each id.
	return selectIDs(db, `SELECT rowid AS id FROM words WHERE words MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
		ORDER BY bm25(words), rowid DESC LIMIT ?`, strings.Join(terms, " OR "), idList(candidates.ids()), count)
}

// fuse merges by rank, since the scores of BM25 and of each model have their own scales. A tie goes to the words.
func fuse(byWords, byMeaning []int64) []int64 {
	scores := map[int64]float64{}
	for rank, id := range byWords {
		scores[id] += 1 / (rankDamping + float64(rank))
	}
	for rank, id := range byMeaning {
		scores[id] += 1 / (rankDamping + float64(rank) + 0.5)
	}
	merged := leaders{count: len(scores)}
	for id, score := range scores {
		merged.add(id, score)
	}
	return merged.ids()
}

// load reads the best passage of each turn, paragraph or task.
func (q Query) load(db *sql.DB, ids []int64) ([]api.Recollection, error) {
	results := []api.Recollection{}
	taken := map[[3]string]bool{{api.InConversation, q.Session, q.Turn}: true}
	var p api.Recollection
	err := each(db, []any{&p.Kind, &p.At, &p.Source, &p.Place, &p.Title, &p.Text}, func() {
		if p.Kind == api.InNote {
			year, month, day := time.UnixMilli(p.At).UTC().Date()
			p.At = time.Date(year, month, day, 12, 0, 0, 0, q.Zone).UnixMilli()
		}
		if entry := [3]string{p.Kind, p.Source, p.Place}; !taken[entry] && len(results) < q.limit() {
			results, taken[entry] = append(results, p), true
		}
	}, "SELECT kind, at, source, place, title, text FROM json_each(?) AS list JOIN passages ON passages.id = list.value ORDER BY list.key", idList(ids))
	return results, err
}
