PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:49:57.867+00:00','answer','s6a240d80ba90a147','"a"','0561220354734bd6','@article{key2','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:49:57.867+00:00','answer','sd0943a473bc430c0','"b"','b4808e00f7cb9c8a','@article{key0','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s49e8bf351b6915b8','sheet /jobs/out.csv',1.79932259813342356686e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["column_1"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('s6a240d80ba90a147','["eAF7ljxT5NBV9isAFFAEaQ==", "eAFjYACBH/UAAncBeA=="]');
INSERT INTO "snapshots" VALUES('sd0943a473bc430c0','["eAGznGe39zhzci0AD68DfQ==", "eAFjYACBH/UAAncBeA=="]');
INSERT INTO "snapshots" VALUES('s49e8bf351b6915b8','["eAG7cuRHlLw00z4AFSUD5Q==", "eAFjYACBH/UAAncBeA=="]');
COMMIT;
