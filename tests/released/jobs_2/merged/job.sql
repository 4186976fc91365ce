PRAGMA application_id = 1398097478;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE cache (key TEXT PRIMARY KEY, scope TEXT NOT NULL, shape TEXT NOT NULL, numbers BLOB NOT NULL);
CREATE TABLE events (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL,
        row_id TEXT, value TEXT, content TEXT, preview TEXT, source TEXT
    );
INSERT INTO "events" VALUES(1,'2026-12-29T19:28:54.335+00:00','answer','s53d7a97079465c36','"b"','64b2b690212d1f36','p07, 3.852, 0.781','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(2,'2026-12-29T19:28:54.335+00:00','answer','s32dff468842e3697','"b"','3879b06934122d9f','p19, 3.938, 0.395','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(3,'2026-12-29T19:28:54.335+00:00','answer','s231ec1a07ca29885','"c"','6de84ede665f0468','p14, 4.879, 0.357','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(4,'2026-12-29T19:28:54.335+00:00','answer','s6a060c0a8c58284f','"b"','708dd176a480aa2e','p34, 3.193, 0.052','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(5,'2026-12-29T19:28:54.335+00:00','answer','sa1084099b50e938d','"c"','841083bf6e5828df','p08, 5.367, 0.264','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(6,'2026-12-29T19:28:54.335+00:00','answer','s1104db8c67bae6bc','"b"','11bf1581aafcb214','p28, 2.588, 0.329','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(7,'2026-12-29T19:28:54.335+00:00','answer','sbb3f797b2492d79b','"c"','4e43678bfb3c95bd','p17, 5.715, 0.656','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(8,'2026-12-29T19:28:54.335+00:00','answer','s882d052bb8fb9d4d','"b"','17ded763e1e701c3','p01, 2.881, -0.13','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(9,'2026-12-29T19:28:54.335+00:00','answer','s31213588b56c709a','"b"','82ab0507ecfe0246','p16, 2.51, -0.004','sheet /jobs/s.csv');
INSERT INTO "events" VALUES(10,'2026-12-29T19:28:54.361+00:00','rename',NULL,'{"old": "b", "new": "a", "classes": ["a", "b", "c"]}',NULL,NULL,NULL);
CREATE TABLE holds (row_id TEXT PRIMARY KEY, holder TEXT NOT NULL, until REAL NOT NULL);
CREATE TABLE progress (questions INTEGER PRIMARY KEY, effort REAL, errors REAL, harm REAL, stop INTEGER);
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('config','{"features": {"name": "auto"}, "classifier": {"name": "parzen", "gamma": "mean", "neighbours": "auto"}, "utility": {"name": "xpal_tr"}, "stop": [{"name": "cost", "reduce": "selected", "window": 0, "min_labels": 0}], "copies": "separate", "refit": {"every": 1, "share": 0.0}, "candidates": "all"}');
INSERT INTO "settings" VALUES('classes','["a", "b", "c"]');
INSERT INTO "settings" VALUES('kinds','{"name": "ignored"}');
INSERT INTO "settings" VALUES('columns','["name", "x", "y"]');
CREATE TABLE snapshots (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "snapshots" VALUES('s53d7a97079465c36','["eAHzSluxepMym7V5p2PC0wt8DqcXum77/PeFPQCEmwv8", "eAFjYACBH/XmnY4JTy/wOZxe6Lrt898X9gBdEQpa"]');
INSERT INTO "snapshots" VALUES('s32dff468842e3697','["eAHreDh7oXP7pHhp/bsqbI38Dh4Pq0TWud+0BwCHkwpG", "eAFjYACBH/XS+ndV2Br5HTweVomsc79pDwBGIAdd"]');
INSERT INTO "snapshots" VALUES('s231ec1a07ca29885','["eAHrWvc4PkL51o+sPSWTJVqEHXiYtNvFbl6zBwCTWgqo", "eAFjYACBH/VZe0omS7QIO/AwabeL3bxmDwBMFQdY"]');
INSERT INTO "snapshots" VALUES('s6a060c0a8c58284f','["eAGTNfSveV44eaIqW+NU525OB8stJ8r2zV9lDwB3rQpf", "eAFjYACBH/WqbI1Tnbs5HSy3nCjbN3+VPQBLEQhB"]');
INSERT INTO "snapshots" VALUES('sa1084099b50e938d','["eAHbtUBwkeS+pgrtdrGb58pFHXzMOx0Tnl6wBwCG5Qq7", "eAFjYACBH/Xa7WI3z5WLOviYdzomPL1gDwBRCghU"]');
INSERT INTO "snapshots" VALUES('s1104db8c67bae6bc','["eAFz69qxz77ugJNfkkCE5RYWh9LJEixhfFftAXseCOs=", "eAFjYACBH/V+SQIRlltYHEonS7CE8V21BwBCeQZd"]');
INSERT INTO "snapshots" VALUES('sbb3f797b2492d79b','["eAEzuZPpuHRO0KGY/kNfNe6IOZxe6Lrt898n9gCeiA2G", "eAFjYACBH/Ux/Ye+atwRczi90HXb579P7AFmSgru"]');
INSERT INTO "snapshots" VALUES('s882d052bb8fb9d4d','["eAHTnpPbdZLJeI29adwuTx52hyUFtlzXFx/YDwBzGwnl", "eAFjYACBH/X2pnG7PHnYHZYU2HJdX3xgPwBHYgf0"]');
INSERT INTO "snapshots" VALUES('s31213588b56c709a','["eAH78FaxK+CkkILIOveHVSIsDn9Wfrzkm1SwHwCQjwvW", "eAFjYACBH/Ui69wfVomwOPxZ+fGSb1LBfgBX7Al6"]');
COMMIT;
