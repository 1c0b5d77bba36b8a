-- From version 1. The result must equal schema.sql: add a column at the end of its table there, as ALTER TABLE does here.

CREATE TABLE generation (number INTEGER NOT NULL);
INSERT INTO generation VALUES (0);

ALTER TABLE numberings DROP COLUMN text;

CREATE TABLE commit_origins (oid TEXT PRIMARY KEY, origin TEXT NOT NULL) WITHOUT ROWID;

ALTER TABLE pull_requests ADD COLUMN description TEXT NOT NULL DEFAULT '';
ALTER TABLE pull_requests ADD COLUMN branch TEXT NOT NULL DEFAULT '';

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

CREATE TABLE authors (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    local INTEGER NOT NULL,
    UNIQUE (kind, name, email, local)
);
-- The person had no name but "you". They get their name with their next write.
INSERT INTO authors VALUES (1, 'person', '', '', 1);
INSERT INTO authors (kind, name, email, local)
    SELECT iif(author = 'check', 'check', 'agent'), author, '', 1
    FROM (SELECT author FROM comments UNION SELECT author FROM replies) WHERE author != 'you';

ALTER TABLE comments RENAME COLUMN author TO signed;
ALTER TABLE comments ADD COLUMN author INTEGER REFERENCES authors;
ALTER TABLE comments ADD COLUMN uid TEXT;
ALTER TABLE comments ADD COLUMN passed_on TEXT;
UPDATE comments SET
    author = (SELECT id FROM authors WHERE name = iif(signed = 'you', '', signed)),
    uid = lower(hex(randomblob(16)));
ALTER TABLE comments DROP COLUMN signed;
CREATE UNIQUE INDEX comments_by_uid ON comments (uid);

ALTER TABLE replies RENAME COLUMN author TO signed;
ALTER TABLE replies ADD COLUMN deleted INTEGER REFERENCES journal;
ALTER TABLE replies ADD COLUMN author INTEGER REFERENCES authors;
ALTER TABLE replies ADD COLUMN uid TEXT;
ALTER TABLE replies ADD COLUMN passed_on TEXT;
UPDATE replies SET
    author = (SELECT id FROM authors WHERE name = iif(signed = 'you', '', signed)),
    uid = lower(hex(randomblob(16)));
ALTER TABLE replies DROP COLUMN signed;
CREATE UNIQUE INDEX replies_by_uid ON replies (uid);

ALTER TABLE journal ADD COLUMN author INTEGER REFERENCES authors;
ALTER TABLE journal ADD COLUMN at_path TEXT;
ALTER TABLE journal ADD COLUMN at_line INTEGER;
ALTER TABLE journal ADD COLUMN head TEXT;
UPDATE journal SET author = 1;

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    uid TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    author INTEGER REFERENCES authors,
    entry INTEGER REFERENCES journal,
    comment TEXT REFERENCES comments ON DELETE CASCADE,
    subject TEXT NOT NULL,
    key TEXT NOT NULL,
    before TEXT NOT NULL,
    after TEXT NOT NULL,
    before_text TEXT REFERENCES texts,
    after_text TEXT REFERENCES texts
);
CREATE INDEX events_by_entry ON events (entry) WHERE entry IS NOT NULL;
CREATE INDEX events_by_comment ON events (comment) WHERE comment IS NOT NULL;

ALTER TABLE writes ADD COLUMN before_permissions INTEGER;
ALTER TABLE writes ADD COLUMN after_permissions INTEGER;
-- 0700 for a file that was executable (0100), otherwise 0600.
UPDATE writes SET before_permissions = iif(before_mode & 64, 448, 384)
    WHERE place = 'file' AND after IS NULL AND path IN private_files;
DROP TABLE private_files;

ALTER TABLE rejections ADD COLUMN retyped INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rejections ADD COLUMN accepted INTEGER REFERENCES journal;

ALTER TABLE batch_files ADD COLUMN permissions INTEGER;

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
