BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-25T16:45:46.541+00:00','answer','ra837d933a7264e24','"low"','6a8f1858f137fad4','0.0, a',NULL);
INSERT INTO "events" VALUES(2,'2026-12-25T16:45:46.542+00:00','answer','r7ab9ef54c10a4814','"low"','dd7d3af2b1f94934','30.25, b',NULL);
INSERT INTO "events" VALUES(3,'2026-12-25T16:45:46.542+00:00','answer','r7ab9ef54c10a4814','"high"','dd7d3af2b1f94934','30.25, b',NULL);
INSERT INTO "events" VALUES(4,'2026-12-25T16:45:46.543+00:00','answer','r2eaf23ec34048c0f','"high"','2acc8146cdc9a52d','6.25, b',NULL);
INSERT INTO "events" VALUES(5,'2026-12-25T16:45:46.543+00:00','undo','r2eaf23ec34048c0f','4',NULL,NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-25T16:45:46.544+00:00','skip','r254a5125a92caeb2','null',NULL,NULL,NULL);
INSERT INTO "events" VALUES(7,'2026-12-25T16:45:49.415+00:00','freeze',NULL,'{"rows": "eAEBUACv/zo0IZRN7UqxpgexOlcLOXrmuSsZhtSKhuTIukmLqjBKsq4sqSVRSiXJA/gcMi3nfMg8gxzVM1qkn/iWPuuBjP0PjAQ07COvLlXhL3Xjz4TTwF0mGA==", "codes": "eAFjZGBgYIRiIIUTAAAAlAAE", "classes": ["low", "high"], "estimated_errors": 3.1448754162075634}',NULL,NULL,NULL);
INSERT INTO "events" VALUES(8,'2026-12-25T16:45:49.415+00:00','sample',NULL,'2',NULL,NULL,NULL);
INSERT INTO "events" VALUES(9,'2026-12-25T16:45:49.418+00:00','answer','rb14aed4d9421343a','"high"','c24d29eb00982925','25.0, a',NULL);
INSERT INTO "events" VALUES(10,'2026-12-25T16:45:49.418+00:00','answer','r7a390b573ab107a6','"high"','1486f98e9367549b','12.25, b',NULL);
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('classes','["low", "high"]');
INSERT INTO "settings" VALUES('label_cost','1.0');
INSERT INTO "settings" VALUES('error_cost','5.0');
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "stack", "members": [{"name": "forest", "trees": 50, "splits": "random", "space": "plain"}, {"name": "forest", "trees": 30, "splits": "best", "space": "tamed"}, {"name": "logistic", "penalty": 1.0}, {"name": "ridge", "metric": "plain", "noise": 0.1, "landmarks": 1500}, {"name": "ridge", "metric": "learned", "noise": 0.05, "landmarks": 1500}, {"name": "spreading", "neighbours": 10, "max_rows": 15000}]}, "utility": {"name": "doubt", "warm_up": {"name": "coverage"}, "warm_up_labels": 20, "diversity": 0.8}, "stop": [{"name": "all", "rules": [{"name": "cost", "gain": {"name": "correction", "teaches": 1.2, "learning": 0.1}, "reduce": "round", "min_labels": 30}, {"name": "few_corrections", "share": 0.2}]}], "copies": "share", "refit": {"every": 3, "share": 0.06}, "candidates": "all"}');
INSERT INTO "settings" VALUES('columns','["x", "t"]');
COMMIT;
PRAGMA application_id = 1398097478;
PRAGMA user_version = 1;
