package store

import "time"

// Spend is the tokens of one day.
type Spend struct {
	Day    time.Time
	Tokens int64
}

// DailyTokens lists that many days, with today last.
func (s *Store) DailyTokens(days int) (all []Spend, _ error) {
	for back := days - 1; back >= 0; back-- {
		day := time.Now().AddDate(0, 0, -back)
		tokens, err := single[int64](s.db, "SELECT tokens FROM daily_tokens WHERE day = ?", day.Format(time.DateOnly))
		if err != nil {
			return nil, err
		}
		all = append(all, Spend{day, tokens})
	}
	return all, nil
}

// Tokens returns the tokens used today and in all.
func (s *Store) Tokens() (used, total int64, err error) {
	err = s.db.QueryRow("SELECT coalesce(sum(tokens) FILTER (WHERE day = ?), 0), coalesce(sum(tokens), 0) FROM daily_tokens", today()).
		Scan(&used, &total)
	return used, total, err
}

func today() string { return time.Now().Format(time.DateOnly) }
