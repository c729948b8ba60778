package recall

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"qwenaudio/internal/api"
	"qwenaudio/internal/plain"
)

const (
	// shift is about how long an update holds the index before it lets others in.
	shift     = 300 * time.Millisecond
	lockRetry = 10 * time.Millisecond
	// maxPassageBytes is about as much as a small embedding model reads.
	maxPassageBytes = 900
	maxTitleLength  = 80
)

// An update brings the index into line with the sources, a shift at a time.
type update struct {
	*Index
	// seen holds the stamps that it has read, so that a source with none is read only once.
	seen     map[string]string
	warnings []string
	done     bool
}

func (x *Index) newUpdate() *update { return &update{Index: x, seen: map[string]string{}} }

// Update returns once the index holds all that the sources do.
func (x *Index) Update(ctx context.Context) error {
	for u := x.newUpdate(); !u.done; {
		if err := x.use(ctx, u.advance); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) warn(err error) {
	if err != nil && !slices.Contains(u.warnings, err.Error()) {
		u.warnings = append(u.warnings, err.Error())
	}
}

// advance works for one shift. Whatever is out of date is gone from the index by its end, even if its new form is not yet in.
func (u *update) advance(db *sql.DB) error {
	erased, err := readErasures(u.erasedPath)
	if err != nil {
		return err
	}
	sources, err := u.sources()
	u.warn(err)
	var applied int64
	if err := db.QueryRow("SELECT applied FROM erasures").Scan(&applied); err != nil {
		return err
	}
	newErasure := applied != erased.revision
	if err := transact(db, func(tx *sql.Tx) error { return u.apply(tx, sources, erased, newErasure) }); err != nil || !newErasure {
		return err
	}
	if err := scrub(db); err != nil {
		return err
	}
	_, err = db.Exec("UPDATE erasures SET applied = ?", erased.revision)
	return err
}

func (u *update) apply(tx *sql.Tx, sources []Source, erased erasures, rereadAll bool) error {
	indexed := make(map[string]string, len(sources))
	var key, stamp string
	if err := each(tx, []any{&key, &stamp}, func() { indexed[key] = stamp }, "SELECT key, stamp FROM sources"); err != nil {
		return err
	}
	var changed, added []Source
	for _, source := range sources {
		stamp, known := indexed[source.Key]
		delete(indexed, source.Key)
		switch seen, wasSeen := u.seen[source.Key]; {
		case !known:
			added = append(added, source)
		case rereadAll || (stamp == "" || stamp != source.Stamp) && (!wasSeen || seen != source.Stamp):
			changed = append(changed, source)
		}
	}
	for key := range indexed {
		if _, err := tx.Exec("DELETE FROM passages WHERE key = ?1; DELETE FROM sources WHERE key = ?1", key); err != nil {
			return err
		}
	}
	slices.SortFunc(added, func(a, b Source) int { return cmp.Compare(a.Changed, b.Changed) })
	u.done = false
	end := time.Now().Add(shift)
	for i, source := range slices.Concat(changed, added) {
		if i > len(changed) && time.Now().After(end) {
			return nil
		}
		if err := u.refresh(tx, source, erased); err != nil {
			return err
		}
	}
	u.done = true
	return nil
}

// refresh leaves alone the passages that did not change, so they keep their vectors.
func (u *update) refresh(tx *sql.Tx, source Source, erased erasures) error {
	u.seen[source.Key] = source.Stamp
	entries, err := source.Read()
	if u.warn(err); err != nil {
		source.Stamp = ""
	}
	stale := map[int64]int64{}
	var digest, id int64
	if err := each(tx, []any{&digest, &id}, func() { stale[digest] = id }, "SELECT digest, id FROM passages WHERE key = ?", source.Key); err != nil {
		return err
	}
	var fresh []api.Recollection
	wanted := map[int64]bool{}
	for _, passage := range passages(entries, erased) {
		digest := digestOf(passage)
		if _, kept := stale[digest]; !kept && !wanted[digest] {
			fresh = append(fresh, passage)
		}
		wanted[digest] = true
		delete(stale, digest)
	}
	for _, id := range stale {
		if _, err := tx.Exec("DELETE FROM passages WHERE id = ?", id); err != nil {
			return err
		}
	}
	if err := insert(tx, source.Key, fresh); err != nil {
		return err
	}
	_, err = tx.Exec("INSERT INTO sources VALUES (?1, ?2) ON CONFLICT DO UPDATE SET stamp = ?2 WHERE stamp <> ?2", source.Key, source.Stamp)
	return err
}

func insert(tx *sql.Tx, key string, passages []api.Recollection) error {
	if len(passages) == 0 {
		return nil
	}
	addPassage, err := tx.Prepare("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	defer addPassage.Close()
	addWords, err := tx.Prepare("INSERT INTO words (rowid, terms) VALUES (last_insert_rowid(), ?)")
	if err != nil {
		return err
	}
	defer addWords.Close()
	for _, p := range passages {
		if _, err := addPassage.Exec(key, digestOf(p), p.Kind, p.At, p.Source, p.Place, p.Title, p.Text); err != nil {
			return err
		}
		if _, err := addWords.Exec(indexTerms(titled(p.Title, p.Text))); err != nil {
			return err
		}
	}
	return nil
}

// unlabelled keeps every turn from matching the words that say who spoke.
func unlabelled(text string) string {
	text = strings.TrimPrefix(strings.TrimPrefix(text, userLabel), assistantLabel)
	return strings.Replace(text, "\n"+assistantLabel, "\n", 1)
}

// titled is what a passage is found by.
func titled(title, text string) string {
	if text = unlabelled(text); strings.Contains(text, strings.TrimSuffix(title, "…")) {
		return text
	}
	return title + "\n" + text
}

// passages leaves out the whole of an entry that holds erased words, since an answer often repeats them in its own.
func passages(entries []api.Recollection, erased erasures) (all []api.Recollection) {
	for _, entry := range entries {
		title, rest := plain.Line(entry.Title), strings.TrimSpace(plain.Text(entry.Text))
		if erased.within(title) || erased.within(unlabelled(rest)) {
			continue
		}
		for entry.Title = plain.Clip(title, maxTitleLength); rest != ""; {
			end := passageEnd(rest)
			entry.Text, rest = strings.TrimSpace(rest[:end]), strings.TrimSpace(rest[end:])
			all = append(all, entry)
		}
	}
	return all
}

// passageEnd is the best place to cut text within the limit.
func passageEnd(text string) int {
	if len(text) <= maxPassageBytes {
		return len(text)
	}
	for _, pause := range []string{"\n", ". ", "。", "，", " "} {
		if at := strings.LastIndex(text[:maxPassageBytes], pause); at > maxPassageBytes/2 {
			return at + len(pause)
		}
	}
	end := maxPassageBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func digestOf(p api.Recollection) int64 {
	return shortHash(fmt.Appendln(nil, p.Source, p.Place, p.At, p.Title, p.Text))
}

func shortHash(content []byte) int64 {
	sum := sha256.Sum256(content)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}
