// Package recall searches the past: daily notes, conversations and task
// results. Files are the truth, and the index is only a cache of them.
package recall

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"qwenaudio/internal/safefile"
)

// schemaVersion also covers how text is cut into passages and terms.
const schemaVersion = 1

const schema = `
CREATE TABLE sources (key TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE passages (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, digest INTEGER,
	kind TEXT, at INTEGER, source TEXT, place TEXT, title TEXT, text TEXT);
CREATE INDEX passages_by_key ON passages (key, digest);
CREATE INDEX passages_by_time ON passages (kind, at);
CREATE VIRTUAL TABLE words USING fts5 (terms, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2');
CREATE TABLE vectors (passage INTEGER, model TEXT, vector BLOB, UNIQUE (model, passage));
CREATE INDEX vectors_by_passage ON vectors (passage);
CREATE TRIGGER passage_gone AFTER DELETE ON passages BEGIN
	DELETE FROM words WHERE rowid = old.id;
	DELETE FROM vectors WHERE passage = old.id;
END;
CREATE TABLE erasures (applied INTEGER);
INSERT INTO erasures VALUES (0);`

var errOtherVersion = errors.New("the index is of another version")

// An Index holds nothing open between calls, so it costs nothing at rest, and several processes may share it.
type Index struct {
	path, erasedPath string
	sources          func() ([]Source, error)
	// turn queues this process's callers, so that only one of them waits for the file lock.
	turn *semaphore.Weighted
	// embedding is held while passages are sent to a model, so that none is sent twice.
	embedding *semaphore.Weighted
}

// New touches no file. sources lists all that there is to search; with an error, as much as it could.
func New(runtimeDir string, sources func() ([]Source, error)) *Index {
	return &Index{
		path: filepath.Join(runtimeDir, "index", "recall.db"), erasedPath: filepath.Join(runtimeDir, "erased.json"),
		sources: sources, turn: semaphore.NewWeighted(1), embedding: semaphore.NewWeighted(1),
	}
}

// locked runs work while nobody else uses the index or the list of erasures.
func (x *Index) locked(ctx context.Context, work func() error) error {
	if err := x.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer x.turn.Release(1)
	if err := os.MkdirAll(filepath.Dir(x.path), safefile.DirMode); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(x.path), "lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// use runs work on the database. If that is damaged, it runs it again on an empty one.
func (x *Index) use(ctx context.Context, work func(*sql.DB) error) error {
	return x.locked(ctx, func() error {
		err := x.open(work)
		if damaged(err) {
			if err = x.discard(); err == nil {
				err = x.open(work)
			}
		}
		if _, ours := errors.AsType[*sqlite.Error](err); ours {
			return fmt.Errorf("cannot use the index %s: %w", x.path, err)
		}
		return err
	})
}

func (x *Index) open(work func(*sql.DB) error) error {
	if err := safefile.Ensure(x.path, nil); err != nil { // SQLite gives its journal the same mode
		return err
	}
	address := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(x.path), RawQuery: "_pragma=secure_delete(on)&_pragma=synchronous(off)"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(1)
	var version int
	err = db.QueryRow("PRAGMA user_version").Scan(&version)
	if err == nil && version == 0 {
		_, err = db.Exec(fmt.Sprintf("BEGIN; %s PRAGMA user_version = %d; COMMIT", schema, schemaVersion))
	} else if err == nil && version != schemaVersion {
		err = errOtherVersion
	}
	if err != nil {
		return err
	}
	return work(db)
}

func damaged(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return errors.Is(err, errOtherVersion) || errors.Is(err, sql.ErrNoRows) || errors.Is(err, errBadRow)
	}
	code := failure.Code() & 0xff
	return code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB || code == codes.SQLITE_ERROR || code == codes.SQLITE_CONSTRAINT
}

func (x *Index) discard() error {
	return errors.Join(os.RemoveAll(x.path+"-journal"), os.RemoveAll(x.path))
}

// Exists is false until the first search or update, and once the file is deleted.
func (x *Index) Exists() bool {
	_, err := os.Stat(x.path)
	return !errors.Is(err, fs.ErrNotExist)
}
