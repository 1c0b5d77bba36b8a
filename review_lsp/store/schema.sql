-- Every column that names a text says REFERENCES texts: that is how `purge` knows what to keep.
CREATE TABLE texts (digest TEXT PRIMARY KEY, data BLOB NOT NULL);  -- zlib

-- One row. Triggers, which schema.py adds, count the writes to every table that is not bookkeeping.
CREATE TABLE generation (number INTEGER NOT NULL);
INSERT INTO generation VALUES (0);

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE reviews (
    id INTEGER PRIMARY KEY,
    worktree TEXT NOT NULL,
    branch TEXT NOT NULL,
    root TEXT NOT NULL,
    scope TEXT NOT NULL DEFAULT 'auto',
    paths TEXT NOT NULL DEFAULT '[]',
    pin TEXT,  -- JSON: where the auto scope starts
    tip TEXT NOT NULL DEFAULT '',  -- the branch's commit when it was last seen
    tip_time REAL NOT NULL DEFAULT 0,
    UNIQUE (worktree, branch)
);

CREATE TABLE authors (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,  -- person, agent or check
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    local INTEGER NOT NULL,  -- wrote in this clone
    UNIQUE (kind, name, email, local)
);

CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL REFERENCES reviews,
    time REAL NOT NULL,
    verb TEXT NOT NULL,
    front_end TEXT NOT NULL,
    summary TEXT NOT NULL,  -- JSON: the sentence, by language
    state TEXT NOT NULL,  -- pending, done, undone, skipped (done, and passed over by undo), failed, interrupted
    target INTEGER,  -- what an undo or redo acted on
    pin TEXT,  -- only in entries of version 1: the pin that undoing an approval brings back
    author INTEGER REFERENCES authors,
    at_path TEXT,  -- where it was done, if its writes and events don't tell
    at_line INTEGER,
    head TEXT  -- only for stage: the commit that the index stood on
);
CREATE INDEX journal_by_review ON journal (review, state);
CREATE INDEX journal_pending ON journal (state) WHERE state = 'pending';
CREATE INDEX journal_by_target ON journal (target) WHERE target IS NOT NULL;

-- Rows that name an entry count only while it is in force, so undo and redo change one value.
CREATE VIEW in_force AS SELECT id FROM journal WHERE state IN ('done', 'skipped');

CREATE TABLE writes (
    entry INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    place TEXT NOT NULL,  -- file or index
    path TEXT NOT NULL,
    before_mode INTEGER,
    before TEXT REFERENCES texts,
    after_mode INTEGER,
    after TEXT REFERENCES texts,
    before_permissions INTEGER,  -- all of the file's permission bits; git's mode has only one
    after_permissions INTEGER  -- NULL: as they were, or the default for a new file
);
CREATE INDEX writes_by_entry ON writes (entry);

-- The newest row in force for a scope and path gives its baseline.
CREATE TABLE accepted (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES journal,
    review INTEGER NOT NULL REFERENCES reviews,
    scope TEXT NOT NULL,
    path TEXT NOT NULL,
    base_mode INTEGER,
    base TEXT REFERENCES texts,
    mode INTEGER,
    text TEXT REFERENCES texts,
    absorbed REAL NOT NULL DEFAULT 0  -- since when a later base holds all of it, or another branch took it along
);
CREATE INDEX accepted_by_path ON accepted (review, path);
CREATE INDEX accepted_by_entry ON accepted (entry);

CREATE TABLE approved_commits (oid TEXT NOT NULL, entry INTEGER NOT NULL REFERENCES journal, PRIMARY KEY (oid, entry));

-- How each commit reached the repository: fetched, local or unknown. Reflogs tell, but they expire.
CREATE TABLE commit_origins (oid TEXT PRIMARY KEY, origin TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE numberings (
    review INTEGER NOT NULL REFERENCES reviews,
    path TEXT NOT NULL,
    key TEXT NOT NULL,  -- the baseline's: a blob's id, or a text's digest
    numbering BLOB NOT NULL,
    UNIQUE (review, path, key)
);

CREATE TABLE reading_orders (
    review INTEGER NOT NULL REFERENCES reviews,
    scope TEXT NOT NULL,
    paths TEXT NOT NULL,  -- JSON
    PRIMARY KEY (review, scope)
);

CREATE TABLE earlier_looks (
    review INTEGER NOT NULL REFERENCES reviews,
    path TEXT NOT NULL,
    printed INTEGER NOT NULL,
    look BLOB NOT NULL,
    PRIMARY KEY (review, path)
);

CREATE TABLE tours (
    review INTEGER PRIMARY KEY REFERENCES reviews,
    tour TEXT NOT NULL  -- JSON
);

CREATE TABLE coverage (
    review INTEGER NOT NULL REFERENCES reviews,
    path TEXT NOT NULL,
    lines BLOB NOT NULL,
    PRIMARY KEY (review, path)
);

CREATE TABLE seen (
    review INTEGER NOT NULL REFERENCES reviews,
    how TEXT NOT NULL,  -- seen, or only listed
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    baseline TEXT NOT NULL,
    rejection INTEGER NOT NULL,
    file BLOB NOT NULL,
    PRIMARY KEY (review, how, path)
);

CREATE TABLE rejections (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES journal ON DELETE CASCADE,
    review INTEGER NOT NULL REFERENCES reviews,
    hunk TEXT NOT NULL,
    kind TEXT NOT NULL,
    path TEXT NOT NULL,
    line INTEGER NOT NULL,
    removed BLOB NOT NULL,
    added BLOB NOT NULL,
    reason TEXT NOT NULL,
    batch TEXT,  -- NULL while it is queued
    retyped INTEGER NOT NULL DEFAULT 0,  -- the person put the text back in their editor
    accepted INTEGER REFERENCES journal  -- the entry that accepted the text after all
);
CREATE INDEX rejections_by_review ON rejections (review, batch);
CREATE INDEX rejections_by_entry ON rejections (entry);

CREATE TABLE comments (
    id TEXT PRIMARY KEY,  -- short, and unique only in this clone
    created REAL NOT NULL,
    path TEXT,  -- NULL: on the whole review
    origin TEXT REFERENCES texts,
    start INTEGER,  -- NULL: on the whole file
    end INTEGER,
    side TEXT NOT NULL,
    base TEXT NOT NULL,
    anchored INTEGER NOT NULL,
    former TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,  -- counts the person's edits, replies and reopenings
    code_changed INTEGER,
    deleted INTEGER REFERENCES journal,
    author INTEGER REFERENCES authors,
    uid TEXT,  -- unique among all clones
    passed_on TEXT  -- someone else's words as the person last queued them: all that an agent may read of them
);
CREATE UNIQUE INDEX comments_by_uid ON comments (uid);

-- A new branch shares the open comments of the one it was made from.
CREATE TABLE review_comments (
    review INTEGER NOT NULL REFERENCES reviews,
    comment TEXT NOT NULL REFERENCES comments ON DELETE CASCADE,
    PRIMARY KEY (review, comment)
) WITHOUT ROWID;
CREATE INDEX comments_by_path ON comments (path);
CREATE INDEX review_comments_by_comment ON review_comments (comment);

CREATE TABLE replies (
    id INTEGER PRIMARY KEY,
    comment TEXT NOT NULL REFERENCES comments ON DELETE CASCADE,
    created REAL NOT NULL,
    text TEXT NOT NULL,
    deleted INTEGER REFERENCES journal,
    author INTEGER REFERENCES authors,
    uid TEXT,
    passed_on TEXT
);
CREATE UNIQUE INDEX replies_by_uid ON replies (uid);
CREATE INDEX replies_by_comment ON replies (comment);

CREATE TABLE findings (
    id TEXT NOT NULL,
    review INTEGER NOT NULL REFERENCES reviews,
    claim TEXT NOT NULL,  -- JSON
    path TEXT NOT NULL,
    origin TEXT NOT NULL REFERENCES texts,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    side TEXT NOT NULL,
    base TEXT NOT NULL,
    anchored INTEGER NOT NULL,
    former TEXT NOT NULL,
    dismissed INTEGER NOT NULL DEFAULT 0,
    fixed INTEGER REFERENCES journal,
    PRIMARY KEY (review, id)
);

-- Each change to a comment, a reply or a finding.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    author INTEGER REFERENCES authors,  -- NULL: review-lsp itself
    entry INTEGER REFERENCES journal,  -- NULL: not part of an action that the person can undo
    comment TEXT REFERENCES comments ON DELETE CASCADE,  -- NULL: about a finding
    subject TEXT NOT NULL,  -- the table: comments, replies or findings
    key TEXT NOT NULL,  -- JSON: the row's primary key
    before TEXT NOT NULL,  -- JSON: values by column, or null for a new row
    after TEXT NOT NULL,  -- likewise, or null for a removed row
    before_text TEXT REFERENCES texts,  -- the anchors' texts that those values name
    after_text TEXT REFERENCES texts
);
CREATE INDEX events_by_entry ON events (entry) WHERE entry IS NOT NULL;
CREATE INDEX events_by_comment ON events (comment) WHERE comment IS NOT NULL;

CREATE TABLE unsaved (editor TEXT NOT NULL, worktree TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (editor, worktree, path));

CREATE TABLE runs (id TEXT PRIMARY KEY, review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE, body BLOB NOT NULL);
CREATE INDEX runs_by_review ON runs (review);

-- Apart from their run, so that finishing one task does not rewrite them all.
CREATE TABLE run_tasks (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (run, number)
);

CREATE TABLE cached_answers (key TEXT PRIMARY KEY, created REAL NOT NULL, used REAL NOT NULL, answer BLOB NOT NULL);

CREATE TABLE pull_requests (
    url TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    root TEXT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    worktree TEXT NOT NULL,
    by_number INTEGER NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT ''  -- its head's name, unless that is in a fork
);

-- The threads of pull requests that are comments here.
CREATE TABLE pull_request_threads (
    thread TEXT PRIMARY KEY,  -- GitHub's id
    comment TEXT NOT NULL REFERENCES comments ON DELETE CASCADE,
    resolved INTEGER NOT NULL  -- on GitHub, when last fetched
);
CREATE INDEX pull_request_threads_by_comment ON pull_request_threads (comment);

-- Comments and replies that a pull request has had. One that is deleted there is not posted again.
CREATE TABLE published (url TEXT NOT NULL, uid TEXT NOT NULL, PRIMARY KEY (url, uid)) WITHOUT ROWID;

-- A fetched comment or reply that another clone published: its uid there, and the one that it has here.
CREATE TABLE published_elsewhere (original TEXT PRIMARY KEY, fetched TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    review INTEGER NOT NULL REFERENCES reviews,
    worktree TEXT NOT NULL,
    state TEXT NOT NULL,
    record TEXT NOT NULL  -- JSON
);
CREATE INDEX batches_by_worktree ON batches (worktree, state);

CREATE TABLE batch_texts (
    batch TEXT PRIMARY KEY REFERENCES batches ON DELETE CASCADE,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL
);

-- The files that differed from the batch's commit, before its turn or after it.
CREATE TABLE batch_files (
    batch TEXT NOT NULL REFERENCES batches ON DELETE CASCADE,
    path TEXT NOT NULL,
    before_mode INTEGER,
    before TEXT REFERENCES texts,
    after_mode INTEGER,
    after TEXT REFERENCES texts,
    permissions INTEGER,  -- before the turn
    PRIMARY KEY (batch, path)
) WITHOUT ROWID;

-- One review's exchange with one branch of one remote.
CREATE TABLE channels (
    id INTEGER PRIMARY KEY,
    review INTEGER NOT NULL REFERENCES reviews,
    remote TEXT NOT NULL,
    branch TEXT NOT NULL,
    writer TEXT NOT NULL,  -- names our own log there
    salt TEXT NOT NULL,  -- never sent, so that the ids of our verdicts tell nothing about their files
    UNIQUE (review, remote, branch)
);

-- How far each writer's log has been read.
CREATE TABLE channel_logs (
    channel INTEGER NOT NULL REFERENCES channels,
    writer TEXT NOT NULL,
    tip TEXT NOT NULL,
    format INTEGER NOT NULL,  -- the newest that we could read then
    PRIMARY KEY (channel, writer)
) WITHOUT ROWID;

-- The winning record for each key.
CREATE TABLE channel_records (
    channel INTEGER NOT NULL REFERENCES channels,
    subject TEXT NOT NULL,
    key TEXT NOT NULL,
    record BLOB NOT NULL,  -- JSON, as on the remote
    state TEXT NOT NULL,  -- received, unsent or sent
    local TEXT NOT NULL,  -- what a dismissal or a verdict stands for in this store
    UNIQUE (channel, subject, key)
);
CREATE INDEX channel_records_unsent ON channel_records (channel) WHERE state = 'unsent';

-- Each thread as the last sync left it. What differs from that was changed here.
CREATE TABLE channel_threads (
    channel INTEGER NOT NULL REFERENCES channels,
    uid TEXT NOT NULL,
    event TEXT NOT NULL,  -- the uid of its newest event
    awaited TEXT,  -- a blob that would place it better
    thread BLOB NOT NULL,  -- JSON
    UNIQUE (channel, uid)
);
CREATE INDEX channel_threads_awaiting ON channel_threads (channel, awaited) WHERE awaited NOT NULL;
