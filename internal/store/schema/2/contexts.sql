-- What each conversation still holds of what it was sent, as JSON. A row is replaced when it
-- changes, so rowid orders them by their last turn.
CREATE TABLE contexts (
    conversation TEXT NOT NULL UNIQUE,
    context      TEXT NOT NULL
);
