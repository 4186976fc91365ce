PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:49:54.300+00:00','answer','s1fa31e83cbc4cc73','"a"','a0d51f2c6cb868ae','88, our boiler is cold in flat 4','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:49:54.300+00:00','answer','sfc0336c847fc0412','"b"','24a1339b2622f1b2','67, our boiler is cold in flat 1','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('s825a3a90fd0a7820','sheet /jobs/out.csv',1.79932259460779356958e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["Duration", "Q1"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('s1fa31e83cbc4cc73','["eAFjYACBMIeUd2bSh+OzAgEWZwQX", "eAFjYACBMAcwxfCjHgAIGwIO"]');
INSERT INTO "snapshots" VALUES('sfc0336c847fc0412','["eAFjYACCAwEO/Kat+3OiDVcDABpCBHw=", "eAFjYACCAwEOIIqB4Uc9ABAfAsg="]');
INSERT INTO "snapshots" VALUES('s825a3a90fd0a7820','["eAFjYACChiAH8RVXipM/zuMGAB0xBRY=", "eAFjYACChiAHEMXA8KMeAA1zAoo="]');
COMMIT;
