PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:50:02.861+00:00','answer','s887bd4f5246cacb3','"a"','9774ae786e258020','our boiler is cold in flat 1, [1.5, 1.25]','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:50:02.861+00:00','answer','sf8928c05a6aa983c','"b"','a577486acb6a03f1','our boiler is cold in flat 4, [4.5, 0.25]','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s8644619a861b8eea','sheet /jobs/out.csv',1.79932260315638017653e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["fault", "e"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('s887bd4f5246cacb3','["eAFTm3x7z+8JhfX8pq37c6INVwMAR/oH9w==", "eAFjYACBH/VgCkgDABCmAu8="]');
INSERT INTO "snapshots" VALUES('sf8928c05a6aa983c','["eAG7dYufSXm6p2TKOzPpw/FZgQA3+QZi", "eAFjYACBH/VgCkgDABCmAu8="]');
INSERT INTO "snapshots" VALUES('s8644619a861b8eea','["eAHbmSmzNvvvl03iK64UJ3+cxw0ATfII/Q==", "eAFjYACBH/VgCkgDABCmAu8="]');
COMMIT;
