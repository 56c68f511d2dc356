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
