PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-31T11:49:58.964+00:00','answer','sccec8cbda4c47381','"a"','27b4d3a2a656e1ef','3.5, Ñàìàðà','sheet /jobs/first.csv');
INSERT INTO "events" VALUES(2,'2026-12-31T11:49:58.964+00:00','answer','sd534c68177717ed0','"b"','aef5ed4916aee9fa','2.5, Ïåðìü','sheet /jobs/first.csv');
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
INSERT INTO "holds" VALUES('sf8dc6572b588e28f','sheet /jobs/out.csv',1.7993225992306382656e+09);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b"]');
INSERT INTO "settings" VALUES('columns','["n", "city"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('sccec8cbda4c47381','["eAHj9H438cqX3eUMYMDjAAA5pwUa", "eAFjYACBH/VgioHHAQAOjwHE"]');
INSERT INTO "snapshots" VALUES('sd534c68177717ed0','["eAET4ghJrFU/9o0BDFgcACNgA3Q=", "eAFjYACBH/VgioHFAQAOfwG8"]');
INSERT INTO "snapshots" VALUES('sf8dc6572b588e28f','["eAFbEKMSYqR3xZ0BDMQcACU1A0Y=", "eAFjYACBH/VgikHMAQAOowHO"]');
COMMIT;
