-- From version 1. The result must equal schema.sql: add a column at the end of its table there, as ALTER TABLE does here.

CREATE TABLE generation (number INTEGER NOT NULL);
INSERT INTO generation VALUES (0);
