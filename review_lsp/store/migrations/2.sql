-- From version 1. The result must equal schema.sql: add a column at the end of its table there, as ALTER TABLE does here.

CREATE TABLE generation (number INTEGER NOT NULL);
INSERT INTO generation VALUES (0);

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
