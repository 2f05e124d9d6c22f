-- A journal that wm 0.1.0 wrote, with each type of event that it knew. Never regenerate it.
BEGIN TRANSACTION;
CREATE TABLE "events" (
   "id" TEXT NOT NULL,
   "stream" TEXT NOT NULL,
   "subject" TEXT NOT NULL,
   "type" TEXT NOT NULL,
   "version" INTEGER NOT NULL,
   "time" TEXT NOT NULL,
   "session" TEXT,
   "author" TEXT NOT NULL,
   "cause" TEXT NOT NULL,
   "body" TEXT NOT NULL,
   "shareable" INTEGER NOT NULL,
   "clock" INTEGER NOT NULL,
   "position" INTEGER PRIMARY KEY,
   "blank" INTEGER NOT NULL
);
INSERT INTO "events" VALUES('bbc646b2d7d64e0b9069416f02bf4d77','sessions','one','session.started',1,'2027-01-04T18:48:11.874481+00:00','one','agent','{}','{"client": "claude", "reason": "startup"}',0,1,1,0);
INSERT INTO "events" VALUES('7ba2662d47a3c38641c8be1e906cfc40','corrections','35a9230f2000','correction.made',1,'2027-01-04T18:48:12.118536+00:00',NULL,'human','{}','{"path": "app/sync.py", "reason": "we never print, olé", "claude_action": {"file_path": "app/sync.py", "content": "print(''done'')"}, "user_correction": {"content": "logger.info(''done'')"}}',0,2,2,0);
INSERT INTO "events" VALUES('c156fc88e85b38b168e3945b2b21c929','rules','35a9230f2000','rule.learned',1,'2027-01-04T18:48:12.118788+00:00',NULL,'human','{"event": "7ba2662d47a3c38641c8be1e906cfc40"}','{"kind": "call", "match": {"names": ["builtins.print", "print"], "wanted": {"endings": ["logger.info"]}}, "name": "no-print", "description": "Call `logger.info`, not `print`.", "language": "python", "scope": [], "type": "linting", "severity": "error", "instead": "logger.info", "wrong": "print(''done'')", "right": "logger.info(''done'')", "reason": "we never print, olé", "is_stated": true}',1,3,3,0);
INSERT INTO "events" VALUES('2d5d8af3947db6dd86fa87a073c6ab1c','corrections','85eeb3c0b76e','correction.made',1,'2027-01-04T18:48:12.164216+00:00',NULL,'human','{}','{"path": "tools/x.py", "reason": "tools print", "claude_action": {"file_path": "tools/x.py", "content": "logger.info(''done'')"}, "user_correction": {"content": "print(''done'')"}}',0,4,4,0);
INSERT INTO "events" VALUES('945a05fd0d7c967d42bbebf487d88e3e','rules','35a9230f2000','rule.narrowed',1,'2027-01-04T18:48:12.164749+00:00',NULL,'human','{"event": "2d5d8af3947db6dd86fa87a073c6ab1c"}','{"kind": "call", "match": {"names": ["builtins.print", "print"], "wanted": {"endings": ["logger.info"]}}, "name": "no-print", "description": "Call `logger.info`, not `print`.", "language": "python", "scope": ["**", "!/tools/x.py"], "type": "linting", "severity": "error", "instead": "logger.info", "wrong": "print(''done'')", "right": "logger.info(''done'')", "reason": "we never print, olé", "is_stated": true}',1,5,5,0);
INSERT INTO "events" VALUES('eb5f317c678ec1b802217c01a8d8ef3b','corrections','6f0663b2967c','correction.made',1,'2027-01-04T18:48:12.343826+00:00',NULL,'human','{}','{"path": "app/run.py", "reason": "no shell", "claude_action": {"file_path": "app/run.py", "content": "import os\nos.system(''ls'')"}, "user_correction": {"content": "import subprocess\nsubprocess.run(''ls'')"}}',0,6,6,0);
INSERT INTO "events" VALUES('649f873d270516ae86456290bafb94e1','rules','6f0663b2967c','rule.learned',1,'2027-01-04T18:48:12.346670+00:00',NULL,'human','{"event": "eb5f317c678ec1b802217c01a8d8ef3b"}','{"kind": "call", "match": {"names": ["os.system"], "wanted": {"names": ["subprocess.run"]}}, "name": "no-os.system", "description": "Call `subprocess.run`, not `os.system`.", "language": "python", "scope": [], "type": "api_contract", "severity": "error", "instead": "subprocess.run", "wrong": "os.system(''ls'')", "right": "subprocess.run(''ls'')", "reason": "no shell", "is_stated": false}',1,7,7,0);
INSERT INTO "events" VALUES('6a70aebd8781b882b860e66558c338fc','rules','6f0663b2967c','rule.retired',1,'2027-01-04T18:48:12.602753+00:00',NULL,'human','{}','{}',1,8,8,0);
INSERT INTO "events" VALUES('5ff6b694676b8bcec5e8b2628291b7a9','corrections','9bccabaa2c40','correction.made',1,'2027-01-04T18:48:12.749778+00:00',NULL,'human','{}','{}',0,9,9,1);
INSERT INTO "events" VALUES('1ce0e763fbc84a73c0b8d4dd50143d2f','rules','9bccabaa2c40','rule.learned',1,'2027-01-04T18:48:12.750113+00:00',NULL,'human','{}','{}',1,10,10,1);
INSERT INTO "events" VALUES('03d90b3f08ee510c183d1e61c8361938','corrections','9bccabaa2c40','erased',1,'2027-01-04T18:48:12.782827+00:00',NULL,'human','{}','{}',0,11,11,0);
INSERT INTO "events" VALUES('6cd4590efebf916ed1603586e142d828','rules','9bccabaa2c40','erased',1,'2027-01-04T18:48:12.782848+00:00',NULL,'human','{}','{}',1,12,12,0);
INSERT INTO "events" VALUES('216e110070146077b5fc66faaba366e0','corrections','f51a2db0c036','correction.made',1,'2027-01-04T18:48:13.192260+00:00',NULL,'human','{}','{"path": "app/t.js", "reason": "no var", "claude_action": {"file_path": "app/t.js", "content": "var a = 1;"}, "user_correction": {"content": "const a = 1;"}}',0,13,13,0);
INSERT INTO "events" VALUES('fda215d5a36a9b85021a833a17f7586a','guard','35a9230f2000','finding.raised',1,'2027-01-04T18:48:13.650320+00:00','one','wm','{"tool_use": "t1"}','{"outcome": "denied", "attempt": "7bf3a1aee681f4b502a11e043ffe3c27", "source": "world_model", "rule": "no-print", "path": "app/c.py", "line": 1}',0,14,14,0);
INSERT INTO "events" VALUES('48ca4f8ba0ca4079d9d144e40ef477b9','guard','35a9230f2000','finding.raised',1,'2027-01-04T18:48:13.809478+00:00','one','wm','{"tool_use": "t1"}','{"outcome": "asked", "attempt": "7bf3a1aee681f4b502a11e043ffe3c27", "source": "world_model", "rule": "no-print", "path": "app/c.py", "line": 1}',0,15,15,0);
INSERT INTO "events" VALUES('508deaa1700fb12d69a6c160b69f088b','guard','one','findings.accepted',1,'2027-01-04T18:48:13.952657+00:00','one','human','{"tool_use": "t1"}','{"attempt": "7bf3a1aee681f4b502a11e043ffe3c27"}',0,16,16,0);
INSERT INTO "events" VALUES('140425e7142b805133ae37dec6dbd83b','sessions','one','file.edited',1,'2027-01-04T18:48:14.332808+00:00','one','agent','{"tool_use": "t1"}','{"path": "app/c.py", "diff": "@@ -1 +1,2 @@\n+print(2)\n "}',0,17,17,0);
INSERT INTO "events" VALUES('2a800103da1226f7a277daf7288aca10','sessions','one','event.reported',1,'2027-01-04T18:48:14.366243+00:00','one','agent','{}','{"event_type": "tool_call", "description": "ran the tests", "entities": [], "reasoning": null, "evidence": {}, "success": true, "path": null}',0,18,18,0);
INSERT INTO "events" VALUES('7d02d7098243d81b17b1008be05da8ba','sessions','one','session.ended',1,'2027-01-04T18:48:14.837406+00:00','one','agent','{}','{"client": "claude", "reason": "other"}',0,19,19,0);
CREATE TABLE "journal" (
   "id" TEXT
);
INSERT INTO "journal" VALUES('93beb071f3c0014e7e08612a88fb2095');
CREATE UNIQUE INDEX "idx_events_id"
    ON "events" ("id");
CREATE INDEX "idx_events_stream"
    ON "events" ("stream");
CREATE INDEX "idx_events_subject"
    ON "events" ("subject");
CREATE INDEX "idx_events_clock"
    ON "events" ("clock");
COMMIT;
PRAGMA user_version = 1;
