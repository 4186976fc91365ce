PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:50:01.475+00:00','answer','sb00f94217df3f8eb','"a"','cdc6d873841de52e','the tap drips in flat 0, 0','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:50:01.475+00:00','answer','sd5f04d11c7a7600e','"b"','5a4a04de3751b09a','the tap drips in flat 3, 1','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s5b0c62ea4816ac7e','sheet /jobs/out.csv',1799322601.70381);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["fault", "floor"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('sb00f94217df3f8eb','["eAFjumusmTNdrpcBCgAjsALq", "eAFjYACBH/VgCkgAAA43AXg="]');
INSERT INTO "snapshots" VALUES('sd5f04d11c7a7600e','["eAELrDC9ItFcfoQBDD7YAwAuPATY", "eAFjYACBH/VgiuGDPQAQVgKn"]');
INSERT INTO "snapshots" VALUES('s5b0c62ea4816ac7e','["eAFLeWcmfTg+K5ABCgAsywOB", "eAFjYACBH/VgCkgAAA43AXg="]');
COMMIT;
