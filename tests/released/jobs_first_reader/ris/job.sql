PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:49:56.755+00:00','answer','s0ec1f96ea4f053b0','"a"','de2c4ada62a21e48','TY  - JOUR','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:49:56.755+00:00','answer','s1e1d1204f5ed8022','"b"','f31f82bbc55572be','ER  - ','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s509ca1ae8294f636','sheet /jobs/out.csv',1.79932259699456048012e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["column_1"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('s0ec1f96ea4f053b0','["eAFrc3V20zjFegIADNsDFA==", "eAFjYACBH/UAAncBeA=="]');
INSERT INTO "snapshots" VALUES('s1e1d1204f5ed8022','["eAELt3A95/w4ygAADoUDUw==", "eAFjYACBH/UAAncBeA=="]');
INSERT INTO "snapshots" VALUES('s509ca1ae8294f636','["eAHr/vw44oJi5hcAF3gFCA==", "eAFjYACBH/UAAncBeA=="]');
COMMIT;
