package recall

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"qwenaudio/internal/api"
)

const (
	usualLimit    = 20
	maxLimit      = 100
	maxQueryBytes = 4096
)

// ErrBadQuery marks a search that cannot be made as it was asked.
var ErrBadQuery = errors.New("cannot search")

// A Query is a search, and how to make it.
type Query struct {
	api.Search
	// Zone is where its days are.
	Zone *time.Location
	// Session and Turn name the turn that asks, which is left out.
	Session, Turn string
	// Patience, if set, is the longest wait for an index that is being built.
	Patience time.Duration
	// Embedder, if set, adds matches by meaning.
	Embedder *Embedder
}

// Check says what is wrong with a search, in an ErrBadQuery.
func Check(s api.Search) error {
	for _, day := range []string{s.From, s.To} {
		if _, err := time.Parse(time.DateOnly, day); day != "" && err != nil {
			return fmt.Errorf("%w: %.40q is not a day as YYYY-MM-DD", ErrBadQuery, day)
		}
	}
	switch {
	case s.To != "" && s.From > s.To:
		return fmt.Errorf("%w: the first day, %s, is after the last, %s", ErrBadQuery, s.From, s.To)
	case !slices.Contains([]string{"", api.InConversation, api.InNote, api.InTask}, s.Kind):
		return fmt.Errorf("%w: the kind must be conversation, note or task", ErrBadQuery)
	case s.Limit < 0 || s.Limit > maxLimit:
		return fmt.Errorf("%w: the limit must be from 1 to %d", ErrBadQuery, maxLimit)
	case len(s.Words) > maxQueryBytes:
		return fmt.Errorf("%w: the words are over the limit of %d bytes", ErrBadQuery, maxQueryBytes)
	case strings.TrimSpace(s.Words)+s.From+s.To == "":
		return fmt.Errorf("%w: give some words to look for, or some days", ErrBadQuery)
	}
	return nil
}

func (q Query) limit() int { return cmp.Or(q.Limit, usualLimit) }

func (q Query) dated() bool { return q.From+q.To != "" }

// terms is empty for a question about some days that names no subject.
func (q Query) terms() []string {
	if terms := queryTerms(q.Words, false); len(terms) > 0 || q.dated() {
		return terms
	}
	return queryTerms(q.Words, true)
}

// span is the first and the last millisecond of the query's days.
func (q Query) span(zone *time.Location) (first, last int64) {
	first, last = math.MinInt64, math.MaxInt64
	if day, err := time.ParseInLocation(time.DateOnly, q.From, zone); err == nil {
		first = day.UnixMilli()
	}
	if day, err := time.ParseInLocation(time.DateOnly, q.To, zone); err == nil {
		last = day.AddDate(0, 0, 1).UnixMilli() - 1
	}
	return first, last
}

// condition selects the passages of the query's kind and days.
func (q Query) condition() string {
	var choices []string
	for _, kind := range []string{api.InConversation, api.InTask, api.InNote} {
		first, last := q.span(q.Zone)
		if kind == api.InNote {
			first, last = q.span(time.UTC)
		}
		if q.Kind == "" || q.Kind == kind {
			choices = append(choices, fmt.Sprintf("kind = '%s' AND at BETWEEN %d AND %d", kind, first, last))
		}
	}
	return strings.Join(choices, " OR ")
}

// scope tells which passages meet the condition.
func (q Query) scope(db *sql.DB) (func(id int64) bool, error) {
	if q.Kind == "" && !q.dated() {
		return func(int64) bool { return true }, nil
	}
	ids, err := selectIDs(db, "SELECT id FROM passages WHERE "+q.condition())
	slices.Sort(ids)
	return func(id int64) bool {
		_, found := slices.BinarySearch(ids, id)
		return found
	}, err
}
