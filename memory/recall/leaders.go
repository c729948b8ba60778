package recall

import (
	"cmp"
	"slices"
)

// leaders keep the count passages with the highest scores; of equals, the latest.
type leaders struct {
	count int
	// floor is a score that is not worth adding.
	floor float64
	kept  []scored
}

type scored struct {
	id    int64
	score float64
}

func (l *leaders) add(id int64, score float64) {
	if l.kept = append(l.kept, scored{id, score}); len(l.kept) == 2*l.count {
		l.trim()
		l.floor = l.kept[l.count-1].score
	}
}

func (l *leaders) trim() {
	slices.SortFunc(l.kept, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(b.id, a.id)) })
	l.kept = l.kept[:min(len(l.kept), l.count)]
}

// ids has the best first.
func (l *leaders) ids() (ids []int64) {
	l.trim()
	for _, leader := range l.kept {
		ids = append(ids, leader.id)
	}
	return ids
}
