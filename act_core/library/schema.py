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
    """,
    """
    -- A result is stored by stage. `results` keeps a summary of the stages, to be listed.
    CREATE TABLE stages (
        sound INTEGER NOT NULL REFERENCES sounds,
        stage TEXT NOT NULL,
        model TEXT NOT NULL,
        weights_hash TEXT NOT NULL,  -- empty if it is unknown, which version 1 did not record
        settings TEXT NOT NULL,
        made_at TEXT NOT NULL,
        content TEXT NOT NULL,  -- its fields of the timeline, as JSON
        PRIMARY KEY (sound, stage)
    );
    -- Python writes numbers that SQLite's JSON refuses, and one must not keep a library from opening.
    UPDATE results
    SET timeline = replace(replace(replace(timeline, ':NaN', ':0'), ':Infinity', ':0'), ':-Infinity', ':0')
    WHERE NOT json_valid(timeline);
    INSERT INTO stages
    SELECT sound, 'tags', model,
        iif(model = 'builtin', 'a0c8d96be28a63154397b5b2e5f45370ec878a2842b34e574ae2e3f77a107539', ''),
        json_remove(
            settings, '$.beam_size', '$.max_words', '$.style',
            '$.speech', '$.speech_model', '$.language', '$.translate'
        ),
        captioned_at,
        json_remove(
            timeline, '$.path', '$.model', '$.caption', '$.uncertain', '$.alternatives', '$.segments',
            '$.attention', '$.speech'
        )
    FROM results;
    INSERT INTO stages
    SELECT sound, 'captions', model,
        iif(model = 'builtin', '4d9b579bbe7c73759a7a0a2f8b508fbe1579542a6edcd6957a388b85c54f14cc', ''),
        json_remove(
            settings, '$.top_tags', '$.precision', '$.speech', '$.speech_model', '$.language', '$.translate'
        ),
        captioned_at,
        json_remove(
            timeline, '$.path', '$.model', '$.duration', '$.warnings', '$.tags', '$.events', '$.speech'
        )
    FROM results;
    INSERT INTO stages
    SELECT sound, 'speech', coalesce(json_extract(settings, '$.speech_model'), ''), '',
        json_remove(
            settings, '$.top_tags', '$.precision', '$.beam_size', '$.max_words', '$.style', '$.speech'
        ),
        captioned_at,
        json_object('speech', json_extract(timeline, '$.speech'))
    FROM results WHERE json_extract(settings, '$.speech') OR json_array_length(timeline, '$.speech');
    ALTER TABLE results DROP COLUMN timeline;

    -- Vectors stay in a table of their own, which a search by similarity reads from end to end.
    ALTER TABLE embeddings ADD weights_hash TEXT NOT NULL DEFAULT '';
    UPDATE embeddings SET weights_hash = 'a0c8d96be28a63154397b5b2e5f45370ec878a2842b34e574ae2e3f77a107539'
    WHERE model = 'builtin';
    INSERT INTO stages
    SELECT sound, 'embedding', embeddings.model, weights_hash, '{}', captioned_at, '{}'
    FROM embeddings JOIN results USING (sound);

    -- Of the decoded samples. It is text because it need not fit a signed integer.
    ALTER TABLE sounds ADD audio_checksum TEXT;
    -- The file's ctime at the last scan. Unlike `modified_ns`, no program can set it back.
    ALTER TABLE sounds ADD touched_ns INTEGER;

    -- A job lasts until its sound is captioned. A sound that was only added waits without one.
    CREATE TABLE job_settings (
        id INTEGER PRIMARY KEY, owner TEXT NOT NULL, model TEXT NOT NULL, options TEXT NOT NULL,
        UNIQUE (owner, model, options)
    );
    CREATE TABLE jobs (
        sound INTEGER PRIMARY KEY REFERENCES sounds,
        settings INTEGER NOT NULL REFERENCES job_settings
    );
    CREATE INDEX jobs_by_settings ON jobs (settings);

    -- The versions of a file that were captioned before it changed, with the edits that each had.
    CREATE TABLE former_versions (
        sound INTEGER NOT NULL REFERENCES sounds,
        digest BLOB NOT NULL,
        audio_checksum TEXT,
        duration REAL NOT NULL,
        own TEXT NOT NULL,
        replaced_at TEXT NOT NULL,
        UNIQUE (sound, digest)
    );
    ALTER TABLE sounds ADD audio_changed_at TEXT NOT NULL DEFAULT '';

    -- Removing a sound is a step in the undo history too.
    ALTER TABLE edits ADD action TEXT NOT NULL DEFAULT 'edit';
    CREATE INDEX edits_by_sound ON edits (sound, job);

    CREATE INDEX namings_by_sound ON namings (sound);

    -- The recording for which an export was written. Version 1 did not record it.
    ALTER TABLE sidecars ADD sound INTEGER REFERENCES sounds;

    -- What the file says of itself, as JSON. It is null until the file has been read.
    ALTER TABLE sounds ADD file_info TEXT;
    -- What comparing its embedding said of its category, as JSON, and whether that is out of date.
    ALTER TABLE sounds ADD compared TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE sounds ADD uncompared INTEGER NOT NULL DEFAULT 0;
    -- These repeat or follow from the rest, to be searched and sorted. They are set when a sound is indexed.
    ALTER TABLE sounds ADD attributes TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE sounds ADD suggestion TEXT;
    ALTER TABLE sounds ADD category TEXT NOT NULL DEFAULT '' COLLATE NOCASE;
    ALTER TABLE sounds ADD guessed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sounds ADD filed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sounds ADD favourite INTEGER NOT NULL DEFAULT 0;
    CREATE INDEX sounds_by_category ON sounds (removed, category);
    CREATE INDEX sounds_by_favourite ON sounds (removed) WHERE favourite;
    CREATE INDEX sounds_filed ON sounds (removed, category) WHERE filed;
    CREATE INDEX sounds_uncompared ON sounds (id) WHERE uncompared;
    CREATE INDEX sounds_unsuggested ON sounds (id) WHERE suggestion IS NULL;
    CREATE INDEX namings_by_new ON namings (new);
    -- Sounds that were filed, or no longer are, and whose neighbours have yet to learn of it.
    CREATE TABLE refiled (sound INTEGER PRIMARY KEY REFERENCES sounds);

    -- A shelf is a saved search or, with no query, a collection. Edits name its id, so none is used twice.
    CREATE TABLE shelves (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, folded_name TEXT NOT NULL, query TEXT
    );
    CREATE TABLE collected (
        shelf INTEGER NOT NULL REFERENCES shelves, sound INTEGER NOT NULL REFERENCES sounds,
        PRIMARY KEY (shelf, sound)
    );
    CREATE INDEX collected_by_sound ON collected (sound);

    -- A ranked search reads more of a sound. All but its folders are filled in when it is next indexed.
    ALTER TABLE words RENAME TO former_words;
    CREATE VIRTUAL TABLE words USING fts5 (
        caption, tags, speech, name, folders, metadata, attributes, category, heard, explanation, technical,
        catalogue,
        tokenize = 'porter unicode61 remove_diacritics 2', prefix = '1 2'
    );
    INSERT INTO words (rowid, caption, tags, speech, name, folders)
    SELECT id, former.caption, tags, speech, former.name,
        substr(CAST(path AS TEXT), 1, length(CAST(path AS TEXT)) - length(sounds.name))
    FROM former_words AS former JOIN sounds ON id = former.rowid;
    DROP TABLE former_words;
    -- The order in which sounds were last indexed, by which the indexes in memory catch up.
    CREATE TABLE index_changes (revision INTEGER PRIMARY KEY AUTOINCREMENT, sound INTEGER NOT NULL UNIQUE);
    INSERT INTO index_changes (sound) SELECT id FROM sounds;
    CREATE TABLE clap_embeddings (
        revision INTEGER PRIMARY KEY AUTOINCREMENT, sound INTEGER NOT NULL UNIQUE REFERENCES sounds,
        weights_hash TEXT NOT NULL, audio_checksum TEXT, vector BLOB NOT NULL
    );

    -- Each sound's catalogue fields, from its edits and its file, to be searched and sorted.
    CREATE TABLE field_values (
        sound INTEGER NOT NULL REFERENCES sounds, name TEXT NOT NULL,
        folded_name TEXT NOT NULL, folded_text TEXT NOT NULL,
        PRIMARY KEY (sound, name)
    );
    CREATE INDEX field_values_by_name ON field_values (name, folded_text);
    -- The checksums that a file should have. Unlike `digest`, they do not follow it when it changes.
    CREATE TABLE fixity (
        sound INTEGER PRIMARY KEY REFERENCES sounds, sha256 TEXT NOT NULL, audio_md5 TEXT NOT NULL,
        metadata TEXT NOT NULL, recorded_at TEXT NOT NULL
    );
    -- Files that turned up again where a sound used to be, as when an old drive is plugged in.
    CREATE TABLE copies (
        path BLOB PRIMARY KEY, sound INTEGER NOT NULL REFERENCES sounds, touched_ns INTEGER
    );
    CREATE INDEX copies_by_sound ON copies (sound);
    CREATE INDEX former_paths_by_sound ON former_paths (sound);
    CREATE INDEX sidecars_by_sound ON sidecars (sound);
    CREATE INDEX sounds_by_digest ON sounds (digest, removed);
    """,
]
