package recall

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/segmentio/encoding/json"
)

var errBadRow = errors.New("the index has a damaged row")

// A querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// each scans every row of a query into fields, and then calls use.
func each(db querier, fields []any, use func(), query string, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return fmt.Errorf("%w: %w", errBadRow, err)
		}
		use()
	}
	return rows.Err()
}

// selectIDs runs a query whose one column is named id. One row of JSON crosses the driver several times faster than a row for each.
func selectIDs(db *sql.DB, query string, args ...any) (ids []int64, err error) {
	var list []byte
	if err := db.QueryRow("SELECT json_group_array(id) FROM ("+query+")", args...).Scan(&list); err != nil {
		return nil, err
	}
	err = json.Unmarshal(list, &ids)
	return ids, err
}

// idList is an argument for json_each.
func idList(ids []int64) string {
	list, _ := json.Marshal(append([]int64{}, ids...)) // numbers always encode
	return string(list)
}

func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}
