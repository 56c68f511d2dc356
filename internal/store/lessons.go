package store

import (
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"strconv"
	"time"

	"hypervigilant/internal/event"
)

// MaxLessons bounds the lessons in force. As many forgotten ones are kept, to be withdrawn.
const MaxLessons = 1000

// ErrMemoryFull means that there are MaxLessons. None is ever dropped to make room.
var ErrMemoryFull = errors.New("the memory is full")

// lessonClockKey counts the times that a lesson was added or forgotten. Unlike the time of day, it never goes back.
const lessonClockKey = "lesson_clock"

const (
	lessonColumns = "id, text, glob, source, time, path, about, finding, shared"
	selectLessons = "SELECT " + lessonColumns + " FROM lessons WHERE "
)

// Lessons lists those in force, oldest first.
func (s *Store) Lessons() ([]event.Lesson, error) {
	return collect(s.db, scanLesson, selectLessons+"NOT forgotten ORDER BY time, entry")
}

// AddLesson stores a lesson under a new id. One that is in force already is returned as it stands.
func (tx *Tx) AddLesson(l event.Lesson) (stored event.Lesson, isNew bool, err error) {
	const same = "text = ? AND glob = ? AND path = ? AND about = ?"
	known, err := collect(tx, scanLesson, selectLessons+"NOT forgotten AND "+same, l.Text, l.For, l.Path, l.About)
	if err != nil {
		return l, false, err
	} else if len(known) > 0 {
		return known[0], false, nil
	}
	if n, err := single[int](tx, "SELECT count() FROM lessons WHERE NOT forgotten"); err != nil {
		return l, false, err
	} else if n >= MaxLessons {
		return l, false, ErrMemoryFull
	}
	now, err := tx.advanceLessonClock()
	if err != nil {
		return l, false, err
	}
	// A forgotten lesson that is taught again keeps its row, so that it is not withdrawn and taught at once.
	l.ID, err = single[string](tx, "UPDATE lessons SET forgotten = 0, shared = 0, source = ?, time = ?, finding = ? WHERE "+same+" RETURNING id",
		l.Source, l.Time.UnixMilli(), l.Finding, l.Text, l.For, l.Path, l.About)
	for l.ID == "" && err == nil {
		l.ID, err = single[string](tx, `INSERT INTO lessons (id, text, glob, source, time, path, about, finding, shared, added)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?) ON CONFLICT DO NOTHING RETURNING id`,
			newLessonID(), l.Text, l.For, l.Source, l.Time.UnixMilli(), l.Path, l.About, l.Finding, now)
	}
	return l, true, errors.Join(err, tx.index())
}

func newLessonID() string {
	var id [3]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}

// MarkShared records that a lesson stands in REVIEW.md too.
func (tx *Tx) MarkShared(id string) error {
	return tx.run("UPDATE lessons SET shared = 1 WHERE id = ?", id)
}

// ForgetLesson takes a lesson out of force.
func (tx *Tx) ForgetLesson(id string) error {
	now, err := tx.advanceLessonClock()
	return errors.Join(err, tx.run("UPDATE lessons SET forgotten = ? WHERE id = ? AND NOT forgotten", now, id),
		tx.run("DELETE FROM lessons WHERE entry IN (SELECT entry FROM lessons WHERE forgotten ORDER BY forgotten DESC LIMIT -1 OFFSET ?)", MaxLessons))
}

func (tx *Tx) advanceLessonClock() (int64, error) {
	now, err := lessonClock(tx)
	return now + 1, errors.Join(err, tx.SetSetting(lessonClockKey, strconv.FormatInt(now+1, 10)))
}

func lessonClock(db querier) (int64, error) { return single[int64](db, selectSetting, lessonClockKey) }

// LessonClock grows whenever a lesson is added or forgotten. It is 0 before the first.
func (s *Store) LessonClock() (int64, error) { return lessonClock(s.db) }

// WithdrawnFrom lists the forgotten lessons that a conversation may still go by, the last forgotten first.
func (s *Store) WithdrawnFrom(conversation string) ([]event.Lesson, error) {
	return collect(s.db, scanLesson, "SELECT "+lessonColumns+` FROM lesson_readers, lessons
		WHERE conversation = ? AND added <= offered AND forgotten > heard ORDER BY forgotten DESC`, conversation)
}

// OfferLessons records that a conversation may know any lesson so far, and, if it is a new one, that it
// has heard of all that were forgotten up to the given reading of the clock.
func (tx *Tx) OfferLessons(conversation string, clock int64) error {
	now, err := lessonClock(tx)
	if err != nil || now == 0 {
		return err
	}
	return tx.run("INSERT INTO lesson_readers VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET offered = ?2 WHERE offered != ?2", conversation, now, clock)
}

// MarkWithdrawn records that a conversation has heard of the lessons forgotten up to that reading of the clock.
func (tx *Tx) MarkWithdrawn(conversation string, clock int64) error {
	return tx.run("UPDATE lesson_readers SET heard = ?2 WHERE conversation = ?1 AND heard < ?2", conversation, clock)
}

// ForgetReader is for a conversation that is new, although its id may not be.
func (tx *Tx) ForgetReader(conversation string) error {
	return tx.run("DELETE FROM lesson_readers WHERE conversation = ?", conversation)
}

func scanLesson(rows *sql.Rows) (l event.Lesson, err error) {
	var taught int64
	err = rows.Scan(&l.ID, &l.Text, &l.For, &l.Source, &taught, &l.Path, &l.About, &l.Finding, &l.Shared)
	l.Time = time.UnixMilli(taught)
	return l, err
}
