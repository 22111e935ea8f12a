-- SQLite's format 5 explains these. Here a body's checksum is in its zstd frame.
ALTER TABLE checkpoints ADD COLUMN witnesses TEXT;
ALTER TABLE clusters ADD COLUMN dump_report TEXT;

CREATE TABLE type_gaps (
    cluster    TEXT COLLATE "C" NOT NULL,
    "group"    TEXT COLLATE "C" NOT NULL,
    resource   TEXT COLLATE "C" NOT NULL,
    from_time  BIGINT NOT NULL,
    until_time BIGINT,
    namespaced SMALLINT NOT NULL,
    kind       SMALLINT NOT NULL,
    reason     TEXT NOT NULL,
    PRIMARY KEY (cluster, "group", resource, from_time)
);

UPDATE portolan SET overlap = 1;
