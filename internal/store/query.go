package store

import "database/sql"

// querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// collect runs a query and scans each row.
func collect[T any](db querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// column scans a row of one column.
func column[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// single returns the one value that a query selects, or the zero value when it selects none.
func single[T any](db querier, query string, args ...any) (value T, err error) {
	values, err := collect(db, column[T], query, args...)
	if len(values) > 0 {
		value = values[0]
	}
	return value, err
}

// run executes a statement whose result is of no interest.
func (tx *Tx) run(statement string, args ...any) error {
	_, err := tx.Exec(statement, args...)
	return err
}
