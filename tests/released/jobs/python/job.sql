PRAGMA application_id = 1398097478;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-27T09:30:22.497+00:00','answer','rb106697bd6c01ef8','"b"','cd94869124a51988',NULL,NULL);
INSERT INTO "events" VALUES(2,'2026-12-27T09:30:22.499+00:00','answer','r44f557c73f23774a','"a"','988805df5162cf21',NULL,NULL);
INSERT INTO "events" VALUES(3,'2026-12-27T09:30:22.501+00:00','answer','r0cfc3d5269742e35','"a"','b62ebce82a7a74f3',NULL,NULL);
INSERT INTO "events" VALUES(4,'2026-12-27T09:30:22.502+00:00','answer','rdaeae71dec3fcec5','"b"','44898dc64352aaaf',NULL,NULL);
INSERT INTO "events" VALUES(5,'2026-12-27T09:30:22.504+00:00','answer','r863afde99175716e','"b"','253339a375d10a2b',NULL,NULL);
INSERT INTO "events" VALUES(6,'2026-12-27T09:30:22.505+00:00','answer','rf38ef904f893c587','"a"','5b245301c2ce97fc',NULL,NULL);
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('seed','0');
INSERT INTO "settings" VALUES('max_questions','6');
INSERT INTO "settings" VALUES('confidence_level','0.95');
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
COMMIT;
