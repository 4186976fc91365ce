PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:50:00.034+00:00','answer','sc65900f82b35fccb','"a"','78a7a178acd3d728','our boiler is cold in flat 1, 9','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:50:00.034+00:00','answer','s0301dc2fa5c180a1','"b"','9508cee9ed9d139d','our boiler is cold in flat 4, 17','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s89bf0b566699db2a','sheet /jobs/out.csv',1.79932260032874321935e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["fault", "__index_level_0__"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('sc65900f82b35fccb','["eAFjYAABJQd+09b9OdGGqwEQNgOO", "eAFjYAABJQcQycDwox4ABhMB2g=="]');
INSERT INTO "snapshots" VALUES('s0301dc2fa5c180a1','["eAFjYAABQ4eUd2bSh+OzAgEU9QPy", "eAFjYAABQwcwxfCjHgAGqQHp"]');
INSERT INTO "snapshots" VALUES('s89bf0b566699db2a','["eAFjYAABAQfxFVeKkz/O4wYAFR0EVA==", "eAFjYAABAQcwxfCjHgAFXwHI"]');
COMMIT;
