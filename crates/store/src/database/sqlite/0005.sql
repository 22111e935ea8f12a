-- Of `object`: see checksum.rs. A row from an earlier format has none until the background check reaches it.
ALTER TABLE resources ADD COLUMN checksum INTEGER;

-- What the sync asks the cluster before it resumes, to tell whether the cluster still has the same past.
ALTER TABLE checkpoints ADD COLUMN witnesses TEXT;

-- JSON: which lists a dump holds whole, and what was left out of it.
ALTER TABLE clusters ADD COLUMN dump_report TEXT;

-- The times in which one type was not watched. A type has at most one with no end.
CREATE TABLE type_gaps (
    cluster    TEXT NOT NULL,
    "group"    TEXT NOT NULL,
    resource   TEXT NOT NULL,
    from_time  INTEGER NOT NULL,
    until_time INTEGER,
    namespaced INTEGER NOT NULL,
    -- 0 not watched, 1 watched in some namespaces, 2 detached, 3 ended by the type's removal.
    kind       INTEGER NOT NULL,
    reason     TEXT NOT NULL,
    PRIMARY KEY (cluster, "group", resource, from_time)
);
