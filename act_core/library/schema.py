"""The library's tables. A released migration never changes: a new version adds one. See docs/storage.md."""

TOKENIZER = "porter unicode61 remove_diacritics 2"  # as the migrations leave it

MIGRATIONS = [
    """
    CREATE TABLE sounds (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL UNIQUE,  -- the system's bytes, which need not be text
        name TEXT NOT NULL COLLATE NOCASE,
        size INTEGER NOT NULL,
        modified_ns INTEGER NOT NULL,
        digest BLOB,  -- SHA-256 of the whole file, by which it is known again elsewhere
        state TEXT NOT NULL DEFAULT 'waiting',
        presence TEXT NOT NULL DEFAULT 'here',
        claimed_at REAL NOT NULL DEFAULT 0,
        error TEXT NOT NULL DEFAULT '',
        removed INTEGER NOT NULL DEFAULT 0,  -- its edits are kept, for when it is added again
        own TEXT NOT NULL DEFAULT '{}',  -- what a person wrote or accepted, as JSON
        -- The rest repeats `own` and `results`, to be searched and sorted.
        caption TEXT NOT NULL DEFAULT '' COLLATE NOCASE,
        duration REAL,
        confidence REAL,
        uncertain INTEGER NOT NULL DEFAULT 0,
        reviewed INTEGER NOT NULL DEFAULT 0,
        edited INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX sounds_by_size ON sounds (size);
    CREATE INDEX sounds_by_state ON sounds (state, presence, removed);
    CREATE INDEX sounds_by_id ON sounds (removed);
    CREATE INDEX sounds_by_name ON sounds (removed, name);
    CREATE INDEX sounds_by_caption ON sounds (removed, caption);
    CREATE INDEX sounds_by_duration ON sounds (removed, duration);
    CREATE INDEX sounds_by_certainty ON sounds (removed, reviewed, confidence IS NULL, confidence);

    CREATE TABLE results (
        sound INTEGER PRIMARY KEY REFERENCES sounds,
        model TEXT NOT NULL,
        caption TEXT NOT NULL,
        tags TEXT NOT NULL,
        warned INTEGER NOT NULL,
        settings TEXT NOT NULL,
        captioned_at TEXT NOT NULL,
        timeline TEXT NOT NULL
    );
    CREATE INDEX results_by_model ON results (model);
    CREATE TABLE embeddings (
        sound INTEGER PRIMARY KEY REFERENCES sounds, model TEXT NOT NULL, vector BLOB NOT NULL
    );
    CREATE VIRTUAL TABLE words USING fts5 (
        caption, tags, speech, name, tokenize = 'porter unicode61 remove_diacritics 2', prefix = '1 2'
    );

    CREATE TABLE folders (path BLOB PRIMARY KEY, added INTEGER NOT NULL DEFAULT 0, writable INTEGER);
    CREATE TABLE former_paths (path BLOB PRIMARY KEY, sound INTEGER NOT NULL REFERENCES sounds);
    CREATE TABLE sidecars (path BLOB PRIMARY KEY, digest BLOB NOT NULL);

    -- Three journals, each of jobs that are undone whole. `old` and `new` are JSON.
    CREATE TABLE edits (
        job INTEGER NOT NULL, sound INTEGER NOT NULL REFERENCES sounds, old TEXT NOT NULL, new TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0,  -- 1 while it can be redone, and then 2
        at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
    );
    CREATE INDEX edits_by_job ON edits (undone, job);
    CREATE TABLE writes (
        job INTEGER NOT NULL, sound INTEGER NOT NULL REFERENCES sounds, field TEXT NOT NULL,
        old TEXT NOT NULL, new TEXT NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
    );
    CREATE INDEX writes_by_sound ON writes (sound);
    CREATE TABLE namings (
        job INTEGER NOT NULL, sound INTEGER NOT NULL REFERENCES sounds, copied INTEGER NOT NULL,
        old BLOB NOT NULL, new BLOB NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0, at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
    );
    """
]
