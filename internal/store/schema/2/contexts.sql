-- What each conversation still holds of what it was sent. Rows change in place, which writes the fewest pages.
CREATE TABLE contexts (
    conversation TEXT NOT NULL UNIQUE,
    used         INTEGER NOT NULL, -- when it was recorded; 0 while a turn leaves it in doubt
    context      TEXT NOT NULL     -- store.Context as JSON
);
