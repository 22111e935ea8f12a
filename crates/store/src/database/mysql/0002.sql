-- SQLite's format 5 explains these. Here a body's checksum is in its zstd frame.
-- MySQL has no ADD COLUMN IF NOT EXISTS, and every statement must be one that can be repeated.
SET @addition = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = 'checkpoints' AND column_name = 'witnesses'),
    'DO 0',
    'ALTER TABLE checkpoints ADD COLUMN witnesses LONGBLOB'
);
PREPARE addition FROM @addition;
EXECUTE addition;
DEALLOCATE PREPARE addition;

SET @addition = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
            WHERE table_schema = database() AND table_name = 'clusters' AND column_name = 'dump_report'),
    'DO 0',
    'ALTER TABLE clusters ADD COLUMN dump_report LONGBLOB'
);
PREPARE addition FROM @addition;
EXECUTE addition;
DEALLOCATE PREPARE addition;

CREATE TABLE IF NOT EXISTS type_gaps (
    cluster    VARBINARY(253) NOT NULL,
    "group"    VARBINARY(253) NOT NULL,
    resource   VARBINARY(253) NOT NULL,
    from_time  BIGINT NOT NULL,
    until_time BIGINT,
    namespaced SMALLINT NOT NULL,
    kind       SMALLINT NOT NULL,
    reason     LONGBLOB NOT NULL,
    PRIMARY KEY (cluster, "group", resource, from_time)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;

UPDATE portolan SET overlap = 1;
