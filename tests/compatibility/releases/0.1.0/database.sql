PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1396854083;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (id TEXT NOT NULL) STRICT;
INSERT INTO instance VALUES('b22a628e119b0004');
CREATE TABLE experiments (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  project_name TEXT NOT NULL,
  project_path TEXT,
  objective TEXT,
  base_image TEXT NOT NULL,
  network_mode TEXT NOT NULL,
  mount_strategy TEXT NOT NULL,
  workspace_path TEXT NOT NULL,
  environment_keys TEXT NOT NULL,
  setup_commands TEXT NOT NULL,
  workdir TEXT NOT NULL,
  test_command TEXT,
  wanted_user TEXT,
  idle_limit_ms INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  used_at INTEGER NOT NULL,
  awake_until INTEGER,
  restart_notice TEXT,
  entrypoint_job TEXT,
  status TEXT NOT NULL,
  ready_at INTEGER,
  started_at INTEGER,
  completed_at INTEGER,
  destroyed_at INTEGER,
  cpu_limit REAL,
  memory_bytes INTEGER,
  timeout_seconds INTEGER,
  pids_limit INTEGER,
  container_id TEXT,
  engine TEXT,
  image_id TEXT,
  network TEXT,
  user TEXT,
  files_copied INTEGER,
  skipped TEXT,
  warnings TEXT,
  error TEXT,
  identifier TEXT,
  expires_at INTEGER,
  container_name TEXT,
  policy_fingerprint TEXT,
  allowed_hosts TEXT NOT NULL,
  snapshot_id TEXT,
  -- Its history begins with this experiment's, up to the job and the write with these numbers.
  parent_id TEXT,
  parent_job INTEGER,
  parent_write INTEGER,
  replay_of TEXT
) STRICT;
INSERT INTO experiments VALUES(1,'exp_6f3cafe6adb2','shop','{ROOT}/shop','Mend the café','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','["mkdir out"]','',NULL,NULL,0,1577861979070,1577861979429,NULL,NULL,NULL,'DESTROYED',1577861979395,1577861979409,1577861979429,1577861980749,2.0,2147483648,120,512,'1b48002f6975dc3985c160a9a5e1e455391169706d1376903483cdea7dc6ccbe','{ENGINE}','sha256:aae6ae680fdbc925de8503d8ca962f574f7bb5fae055aa9b21262174517275ce','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(2,'exp_f6f76973767d','shop','{ROOT}/shop','Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','[]','',NULL,NULL,0,1577861979617,1577861980056,NULL,NULL,NULL,'DESTROYED',1577861980047,1577861980052,1577861980056,1577861980861,2.0,2147483648,120,512,'3da60c3d407fa4dffc7b2a88cba7a71a1faabe7cadffcfb746f010ee71e377fb','{ENGINE}','sha256:46695dcf22f3c845a10ff309c7fbf75e1282a41a4041414f0e1dda81f796957b','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]','snap_c8724066e1d3','exp_6f3cafe6adb2',3,3,NULL);
INSERT INTO experiments VALUES(3,'exp_fa2b112fea39','shop','{ROOT}/shop','replay of Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577861980060,1577861980448,NULL,NULL,NULL,'DESTROYED',1577861980448,NULL,NULL,1577861980991,2.0,2147483648,120,512,'857a26243b09ffcb84857288cfb9bedfbc3f101e67ea328cd7059a587f6d8b2c','{ENGINE}','sha256:aae6ae680fdbc925de8503d8ca962f574f7bb5fae055aa9b21262174517275ce','none','',4,'[]','["exp_f6f76973767d had variables that this experiment lacks: MODE. Values are never stored, so pass them in environment_allowlist."]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,'exp_f6f76973767d');
INSERT INTO experiments VALUES(4,'exp_a611c6e25910','shop','{ROOT}/shop',NULL,'sandbox-test/busybox','allowlist','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,'1000',0,1577861980997,1577861981345,NULL,NULL,NULL,'FAILED',1577861981331,1577861981336,1577861981345,NULL,2.0,2147483648,120,512,'6802b7d722e5bed80bab06234fe2831260e1218a00cff1d44c676f17af10ffe8','{ENGINE}','sha256:aae6ae680fdbc925de8503d8ca962f574f7bb5fae055aa9b21262174517275ce','none','1000',5,'[]','[]',NULL,NULL,NULL,'','','["allowed.invalid"]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(5,'exp_6a84456a63f4','demo',NULL,NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,3602000,1577861981356,1577861981722,1577865583722,NULL,NULL,'DESTROYED',1577861981709,1577861981711,1577861981722,1577861981841,2.0,2147483648,120,512,'adfe266c926cf60822ff6771253c0d1f9f4238c6ea89390cfec9783408f1d829','{ENGINE}','sha256:aae6ae680fdbc925de8503d8ca962f574f7bb5fae055aa9b21262174517275ce','none','1000:1000',NULL,'[]','["The changes are those of the last look: later ones were discarded on request."]',NULL,'demo',1577865581710,'mcp-sbx-demo-2a97516c','72107bdee60f0b14','[]',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE transitions (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  from_status TEXT,
  to_status TEXT NOT NULL,
  reason TEXT,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO transitions VALUES(1,'exp_6f3cafe6adb2',NULL,'CREATING','requested',1577861979070);
INSERT INTO transitions VALUES(2,'exp_6f3cafe6adb2','CREATING','READY','the sandbox is ready',1577861979395);
INSERT INTO transitions VALUES(3,'exp_6f3cafe6adb2','READY','RUNNING','job_f171d876a85d was submitted',1577861979409);
INSERT INTO transitions VALUES(4,'exp_6f3cafe6adb2','RUNNING','FAILED','job_f171d876a85d exited with 3',1577861979415);
INSERT INTO transitions VALUES(5,'exp_6f3cafe6adb2','FAILED','RUNNING','job_bf3fd582f809 was submitted',1577861979420);
INSERT INTO transitions VALUES(6,'exp_6f3cafe6adb2','RUNNING','FAILED','job_bf3fd582f809 exited with 1',1577861979429);
INSERT INTO transitions VALUES(7,'exp_f6f76973767d',NULL,'CREATING','requested',1577861979617);
INSERT INTO transitions VALUES(8,'exp_f6f76973767d','CREATING','READY','the sandbox is ready',1577861980047);
INSERT INTO transitions VALUES(9,'exp_f6f76973767d','READY','RUNNING','job_0e5ff674628d was submitted',1577861980052);
INSERT INTO transitions VALUES(10,'exp_f6f76973767d','RUNNING','READY','job_0e5ff674628d exited with 0',1577861980056);
INSERT INTO transitions VALUES(11,'exp_fa2b112fea39',NULL,'CREATING','requested',1577861980060);
INSERT INTO transitions VALUES(12,'exp_fa2b112fea39','CREATING','READY','the sandbox is ready',1577861980448);
INSERT INTO transitions VALUES(13,'exp_6f3cafe6adb2','FAILED','DESTROYED','requested',1577861980749);
INSERT INTO transitions VALUES(14,'exp_f6f76973767d','READY','DESTROYED','requested',1577861980861);
INSERT INTO transitions VALUES(15,'exp_fa2b112fea39','READY','DESTROYED','requested',1577861980991);
INSERT INTO transitions VALUES(16,'exp_a611c6e25910',NULL,'CREATING','requested',1577861980997);
INSERT INTO transitions VALUES(17,'exp_a611c6e25910','CREATING','READY','the sandbox is ready',1577861981331);
INSERT INTO transitions VALUES(18,'exp_a611c6e25910','READY','RUNNING','job_6de246be65b6 was submitted',1577861981336);
INSERT INTO transitions VALUES(19,'exp_a611c6e25910','RUNNING','FAILED','job_6de246be65b6 exited with 1',1577861981345);
INSERT INTO transitions VALUES(20,'exp_6a84456a63f4',NULL,'CREATING','requested',1577861981356);
INSERT INTO transitions VALUES(21,'exp_6a84456a63f4','CREATING','READY','the sandbox is ready',1577861981709);
INSERT INTO transitions VALUES(22,'exp_6a84456a63f4','READY','RUNNING','job_74ef51468fa8 was submitted',1577861981711);
INSERT INTO transitions VALUES(23,'exp_6a84456a63f4','RUNNING','READY','job_74ef51468fa8 exited with 0',1577861981717);
INSERT INTO transitions VALUES(24,'exp_6a84456a63f4','READY','RUNNING','job_3cf22b503376 was submitted',1577861981719);
INSERT INTO transitions VALUES(25,'exp_6a84456a63f4','RUNNING','FAILED','job_3cf22b503376 exited with 2',1577861981722);
INSERT INTO transitions VALUES(26,'exp_6a84456a63f4','FAILED','DESTROYED','requested',1577861981841);
CREATE TABLE jobs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  command TEXT NOT NULL,
  argv TEXT NOT NULL,
  workdir TEXT NOT NULL,
  user TEXT NOT NULL,
  timeout_seconds INTEGER NOT NULL,
  runner TEXT,
  created_at INTEGER NOT NULL,
  status TEXT NOT NULL,
  started_at INTEGER,
  duration_ms INTEGER,
  ended_at_sandbox_ns INTEGER,
  exit_code INTEGER,
  oom_killed INTEGER NOT NULL DEFAULT 0,
  cpu_ms INTEGER,
  peak_memory_bytes INTEGER,
  test_summary TEXT,
  error TEXT,
  hint TEXT,
  warnings TEXT NOT NULL,
  stdout_bytes INTEGER NOT NULL DEFAULT 0,
  stderr_bytes INTEGER NOT NULL DEFAULT 0,
  -- Last, so that reading the columns above never pages through them.
  stdout_head BLOB,
  stdout_tail BLOB,
  stderr_head BLOB,
  stderr_tail BLOB,
  input BLOB NOT NULL
) STRICT;
INSERT INTO jobs VALUES(1,'job_cf7a47974f8e','exp_6f3cafe6adb2','setup','mkdir out','[]','','',120,NULL,1577861979391,'COMPLETED',1577861979391,3,NULL,0,0,1,1519616,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(2,'job_f171d876a85d','exp_6f3cafe6adb2','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577861979409,'COMPLETED',1577861979410,5,NULL,3,0,1,1650688,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(3,'job_bf3fd582f809','exp_6f3cafe6adb2','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577861979419,'COMPLETED',1577861979420,8,1798527579423911915,1,0,1,1519616,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(4,'job_0e5ff674628d','exp_f6f76973767d','command','echo more >>cart.txt','[]','','',120,NULL,1577861980051,'COMPLETED',1577861980052,3,NULL,0,0,2,1519616,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(5,'job_fed363fac27e','exp_fa2b112fea39','setup','mkdir out','[]','','',120,NULL,1577861980401,'COMPLETED',1577861980401,3,NULL,0,0,1,1519616,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(6,'job_e81cac15b054','exp_fa2b112fea39','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577861980410,'COMPLETED',1577861980410,4,NULL,3,0,1,1650688,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(7,'job_de1adcb8ceed','exp_fa2b112fea39','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577861980416,'COMPLETED',1577861980416,8,1798527580423262377,1,0,1,1519616,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(8,'job_8ae6d708d5d1','exp_fa2b112fea39','command','echo more >>cart.txt','[]','','',120,NULL,1577861980443,'COMPLETED',1577861980444,3,NULL,0,0,1,1519616,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(9,'job_6de246be65b6','exp_a611c6e25910','command','echo unsaved >notes.txt; wget http://refused.invalid/','[]','','',120,NULL,1577861981336,'COMPLETED',1577861981336,8,NULL,1,0,2,1519616,NULL,NULL,'The allowlist refused refused.invalid. If the work needs that, create an experiment with it in allowed_hosts. If the user has set SANDBOX_MCP_ALLOWED_HOSTS, it must be there too.','[]',0,100,X'',X'',X'436f6e6e656374696e6720746f203132372e302e302e313a363130383020283132372e302e302e313a3631303830290a776765743a207365727665722072657475726e6564206572726f723a20485454502f312e312034303320466f7262696464656e0a',X'',X'');
INSERT INTO jobs VALUES(10,'job_74ef51468fa8','exp_6a84456a63f4','command','echo kept | tee /artifacts/file.txt','[]','','',120,NULL,1577861981711,'COMPLETED',1577861981711,5,NULL,0,0,3,1519616,NULL,NULL,NULL,'[]',5,0,X'6b6570740a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(11,'job_3cf22b503376','exp_6a84456a63f4','command','exit 2','[]','','',120,NULL,1577861981718,'COMPLETED',1577861981719,2,NULL,2,0,1,1519616,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
CREATE TABLE file_writes (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  -- The number of the experiment's newest job at the time, which orders writes among commands.
  after_job INTEGER,
  path TEXT NOT NULL,
  at INTEGER NOT NULL,
  kind TEXT NOT NULL,
  -- Only for a sync or a reset, which has no path: the baseline before and after, and how many files it
  -- touched. Its content is the paths that it deleted, with NUL between them.
  from_baseline INTEGER,
  to_baseline INTEGER,
  files_synced INTEGER,
  -- Only for an edit, whose new text is the content.
  replace_all INTEGER,
  old_text BLOB,
  content BLOB NOT NULL
) STRICT;
INSERT INTO file_writes VALUES(1,'exp_6f3cafe6adb2',1,'new/file.txt',1577861979402,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(2,'exp_6f3cafe6adb2',1,'cart.txt',1577861979406,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(3,'exp_6f3cafe6adb2',3,'',1577861979434,'sync',1,2,1,NULL,NULL,X'');
INSERT INTO file_writes VALUES(4,'exp_fa2b112fea39',5,'new/file.txt',1577861980406,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(5,'exp_fa2b112fea39',5,'cart.txt',1577861980408,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(6,'exp_fa2b112fea39',7,'',1577861980427,'sync',4,5,1,NULL,NULL,X'');
CREATE TABLE artifacts (
  id TEXT NOT NULL PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  sandbox_path TEXT NOT NULL,
  host_path TEXT NOT NULL,
  size_bytes INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  collected_at INTEGER NOT NULL,
  UNIQUE (experiment_id, sandbox_path)
) STRICT;
INSERT INTO artifacts VALUES('art_fe7d034f6f09','exp_6f3cafe6adb2','/workspace/cart.txt','artifacts/exp_6f3cafe6adb2/cart.txt',12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',1577861979449);
CREATE TABLE trees (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE) STRICT;
INSERT INTO trees VALUES(1,'fd91d98badf5718343254096e75f4b60c95086f8dd63e81e9dd576e1d6fd88d5');
INSERT INTO trees VALUES(2,'ff14a81dd3931a9e69300eab38c761a20668a02e8562491220873a6f1f8ee9e1');
INSERT INTO trees VALUES(3,'bbcb522261f873c1fcaac121cc3c504a76dbd42d810b0199e68a6004a4258de4');
INSERT INTO trees VALUES(4,'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
CREATE TABLE tree_files (
  tree INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  ignored INTEGER NOT NULL,
  unlike_host INTEGER NOT NULL,
  from_image INTEGER NOT NULL,
  PRIMARY KEY (tree, path)
) STRICT, WITHOUT ROWID;
INSERT INTO tree_files VALUES(1,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0);
INSERT INTO tree_files VALUES(1,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0);
INSERT INTO tree_files VALUES(1,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2',0,0,0);
INSERT INTO tree_files VALUES(1,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2',0,0,0);
INSERT INTO tree_files VALUES(1,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',0,0,0);
INSERT INTO tree_files VALUES(2,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0);
INSERT INTO tree_files VALUES(2,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0);
INSERT INTO tree_files VALUES(2,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2',0,0,0);
INSERT INTO tree_files VALUES(2,'later.txt','file',420,14,'32004ac815aef63f2c80e94134b683ba9d8b98275959383b29bfb42473004945',0,0,0);
INSERT INTO tree_files VALUES(2,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2',0,0,0);
INSERT INTO tree_files VALUES(2,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',0,0,0);
INSERT INTO tree_files VALUES(3,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0);
INSERT INTO tree_files VALUES(3,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0);
INSERT INTO tree_files VALUES(3,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',0,0,0);
INSERT INTO tree_files VALUES(3,'later.txt','file',420,14,'32004ac815aef63f2c80e94134b683ba9d8b98275959383b29bfb42473004945',0,0,0);
INSERT INTO tree_files VALUES(3,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',0,0,0);
INSERT INTO tree_files VALUES(3,'new','folder',493,0,'',0,0,0);
INSERT INTO tree_files VALUES(3,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',0,0,0);
CREATE TABLE baselines (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  tree INTEGER NOT NULL REFERENCES trees,
  project_prefix TEXT NOT NULL,
  request_include TEXT NOT NULL,
  request_exclude TEXT NOT NULL,
  excludes TEXT NOT NULL,
  default_excludes TEXT NOT NULL,
  -- These two are of the last look, as patch_files is.
  last_edit_ns INTEGER NOT NULL DEFAULT 0,
  excluded_paths TEXT NOT NULL DEFAULT '[]'
) STRICT;
INSERT INTO baselines VALUES(1,'exp_6f3cafe6adb2',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(2,'exp_6f3cafe6adb2',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798527579435871573,'["out/"]');
INSERT INTO baselines VALUES(3,'exp_f6f76973767d',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798527580054719953,'["out/"]');
INSERT INTO baselines VALUES(4,'exp_fa2b112fea39',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(5,'exp_fa2b112fea39',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798527580443871547,'["out/"]');
INSERT INTO baselines VALUES(6,'exp_a611c6e25910',3,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798527581335871523,'[]');
INSERT INTO baselines VALUES(7,'exp_6a84456a63f4',4,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
CREATE TABLE baseline_ignore_files (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  position INTEGER NOT NULL,
  folder TEXT NOT NULL,
  text BLOB NOT NULL,
  PRIMARY KEY (baseline, position)
) STRICT;
INSERT INTO baseline_ignore_files VALUES(1,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(2,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(3,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(4,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(5,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(6,0,'',X'6f75740a');
CREATE TABLE baseline_stamps (
  baseline INTEGER PRIMARY KEY REFERENCES baselines ON DELETE CASCADE,
  stamps BLOB NOT NULL
) STRICT;
INSERT INTO baseline_stamps VALUES(6,X'bd93df78973442d3c96af9f079cf3027452c88570ae50af9592c4ce857d31a9703c75cd2c1cacf78c54cb2ec4b6af4b1d17fb14740724805');
CREATE TABLE patch_files (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  stamp INTEGER NOT NULL,
  insertions INTEGER NOT NULL,
  deletions INTEGER NOT NULL,
  is_binary INTEGER NOT NULL,
  PRIMARY KEY (baseline, path)
) STRICT, WITHOUT ROWID;
INSERT INTO patch_files VALUES(2,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',5951026572772881519,1,1,0);
INSERT INTO patch_files VALUES(2,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',-4211240420290051597,0,0,1);
INSERT INTO patch_files VALUES(2,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',3707254908435332813,1,0,0);
INSERT INTO patch_files VALUES(2,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-154399412689971169,2,1,0);
INSERT INTO patch_files VALUES(3,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',-2705689409628624879,0,0,1);
INSERT INTO patch_files VALUES(3,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',569047473350377409,1,0,0);
INSERT INTO patch_files VALUES(3,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(5,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-9128182242530375111,2,1,0);
INSERT INTO patch_files VALUES(5,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',8062818376628311535,0,0,1);
INSERT INTO patch_files VALUES(5,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',-1928542542000786623,1,0,0);
INSERT INTO patch_files VALUES(5,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(6,'notes.txt','file',420,8,'cfc86eaf94ae7ae0c50f134845181941b9500a6d1dc7f8cd1e93871f458d077e',-3180830055215310681,1,0,0);
CREATE TABLE merge_bases (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (baseline, path)
) STRICT, WITHOUT ROWID;
INSERT INTO merge_bases VALUES(2,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2');
INSERT INTO merge_bases VALUES(2,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8');
INSERT INTO merge_bases VALUES(2,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab');
INSERT INTO merge_bases VALUES(2,'old.txt',NULL,0,0,'');
CREATE TABLE applies (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  state TEXT NOT NULL,
  undoes TEXT,
  is_synced INTEGER NOT NULL DEFAULT 0,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO applies VALUES(1,'b87ba621c4a9','exp_6f3cafe6adb2','applied',NULL,0,1577861980609);
CREATE TABLE apply_steps (
  apply INTEGER NOT NULL REFERENCES applies ON DELETE CASCADE,
  moves_base INTEGER NOT NULL,
  position INTEGER NOT NULL,
  path TEXT NOT NULL,
  from_kind TEXT,
  from_permissions INTEGER NOT NULL,
  from_size INTEGER NOT NULL,
  from_digest TEXT NOT NULL,
  to_kind TEXT,
  to_permissions INTEGER NOT NULL,
  to_size INTEGER NOT NULL,
  to_digest TEXT NOT NULL,
  PRIMARY KEY (apply, moves_base, position)
) STRICT, WITHOUT ROWID;
INSERT INTO apply_steps VALUES(1,0,0,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',NULL,0,0,'');
INSERT INTO apply_steps VALUES(1,0,1,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2');
INSERT INTO apply_steps VALUES(1,0,2,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8');
INSERT INTO apply_steps VALUES(1,0,3,'new',NULL,0,0,'','folder',493,0,'');
INSERT INTO apply_steps VALUES(1,0,4,'new/file.txt',NULL,0,0,'','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab');
INSERT INTO apply_steps VALUES(1,1,0,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2');
INSERT INTO apply_steps VALUES(1,1,1,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8');
INSERT INTO apply_steps VALUES(1,1,2,'new/file.txt',NULL,0,0,'','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab');
INSERT INTO apply_steps VALUES(1,1,3,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',NULL,0,0,'');
CREATE TABLE hosts (
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  host TEXT NOT NULL,
  port INTEGER NOT NULL,
  allowed INTEGER NOT NULL,
  refused INTEGER NOT NULL,
  failed INTEGER NOT NULL,
  reason TEXT,
  troubled_at INTEGER,
  PRIMARY KEY (experiment_id, host, port)
) STRICT, WITHOUT ROWID;
INSERT INTO hosts VALUES('exp_a611c6e25910','refused.invalid',80,0,1,0,'it is not in allowed_hosts',1577861981342);
CREATE TABLE snapshots (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT,
  experiment_id TEXT NOT NULL REFERENCES experiments (id),
  -- How far that experiment had come.
  last_job INTEGER NOT NULL,
  last_write INTEGER NOT NULL,
  baseline INTEGER,
  is_retired INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  used_at INTEGER NOT NULL,
  size_bytes INTEGER,
  error TEXT,
  warnings TEXT NOT NULL DEFAULT '[]',
  -- A byte for each of the baseline's paths, in order: 1 if the image is known to have it unchanged.
  untouched BLOB
) STRICT;
INSERT INTO snapshots VALUES(1,'snap_2b0d0dbd51f1','deps','exp_6f3cafe6adb2',3,3,2,0,1577861979455,1577861979455,1015623,NULL,'[]',X'010100010000');
CREATE TABLE replay_steps (
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  position INTEGER NOT NULL,
  kind TEXT NOT NULL,
  -- The number of a job or a file write, which may have been forgotten since.
  original INTEGER NOT NULL,
  summary TEXT NOT NULL,
  original_exit_code INTEGER,
  job_id TEXT,
  exit_code INTEGER,
  same INTEGER,
  note TEXT,
  PRIMARY KEY (experiment_id, position)
) STRICT, WITHOUT ROWID;
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',0,'setup',1,'mkdir out',0,'job_fed363fac27e',0,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',1,'write',1,'new/file.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',2,'edit',2,'cart.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',3,'command',2,'rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3',3,'job_e81cac15b054',3,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',4,'test',3,'echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1',1,'job_de1adcb8ceed',1,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',5,'sync',3,'files from the host: 1',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_fa2b112fea39',6,'command',4,'echo more >>cart.txt',0,'job_8ae6d708d5d1',0,1,NULL);
CREATE TABLE runs (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  identifier TEXT NOT NULL,
  -- The server that carries it out, which holds a lock of this name while it lives.
  owner TEXT NOT NULL,
  takes_lock INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  state TEXT NOT NULL,
  started_at INTEGER,
  ended_at INTEGER,
  experiment_id TEXT,
  container_id TEXT,
  sandbox_name TEXT,
  artifacts_folder TEXT,
  artifacts_error TEXT,
  error TEXT
) STRICT;
INSERT INTO runs VALUES(1,'16c04fb4-3a30-489c-a246-381e36eca8ed','demo','cd4bfc518325',0,1577861981355,'failed',1577861981710,1577861981726,'exp_6a84456a63f4','adfe266c926cf60822ff6771253c0d1f9f4238c6ea89390cfec9783408f1d829','mcp-sbx-demo-2a97516c','runs/demo/16c04fb4-3a30-489c-a246-381e36eca8ed',NULL,'command 1 failed with exit 2');
CREATE TABLE run_commands (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  status TEXT NOT NULL,
  exit_code INTEGER NOT NULL DEFAULT 0,
  started_at INTEGER,
  ended_at INTEGER,
  stdout_truncated INTEGER NOT NULL DEFAULT 0,
  stderr_truncated INTEGER NOT NULL DEFAULT 0,
  job_id TEXT,
  hint TEXT,
  cwd TEXT NOT NULL,
  environment_keys TEXT NOT NULL,
  shell TEXT NOT NULL,
  argv TEXT NOT NULL,
  UNIQUE (run, position)
) STRICT;
INSERT INTO run_commands VALUES(1,0,'completed',0,1577861981711,1577861981718,0,0,'job_74ef51468fa8',NULL,'/workspace','[]','echo kept | tee /artifacts/file.txt','[]');
INSERT INTO run_commands VALUES(1,1,'failed',2,1577861981719,1577861981723,0,0,'job_3cf22b503376',NULL,'/workspace','[]','exit 2','[]');
CREATE TABLE run_events (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  id INTEGER NOT NULL,
  kind TEXT NOT NULL,
  -- The position of its command, or the count of artifacts.
  number INTEGER NOT NULL,
  truncated INTEGER NOT NULL,
  chunk BLOB NOT NULL,
  UNIQUE (run, id)
) STRICT;
INSERT INTO run_events VALUES(1,1,'run_started',0,0,X'');
INSERT INTO run_events VALUES(1,2,'command_started',0,0,X'');
INSERT INTO run_events VALUES(1,3,'command_stdout',0,0,X'6b6570740a');
INSERT INTO run_events VALUES(1,4,'command_finished',0,0,X'');
INSERT INTO run_events VALUES(1,5,'command_started',1,0,X'');
INSERT INTO run_events VALUES(1,6,'command_finished',1,0,X'');
INSERT INTO run_events VALUES(1,7,'run_failed',0,0,X'');
INSERT INTO run_events VALUES(1,8,'artifacts_extracted',1,0,X'');
CREATE TABLE run_artifacts (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  path TEXT NOT NULL,
  size INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  stamp INTEGER NOT NULL,
  PRIMARY KEY (run, path)
) STRICT, WITHOUT ROWID;
INSERT INTO run_artifacts VALUES(1,'file.txt',5,'78051faade059d70866df6a3fb83ef348721fd74a87e93ef95c493f87d0d236b',1645783887990546383);
CREATE INDEX experiments_by_snapshot ON experiments (snapshot_id) WHERE snapshot_id IS NOT NULL;
CREATE INDEX experiments_by_status ON experiments (status);
CREATE INDEX experiments_by_identifier ON experiments (identifier) WHERE identifier IS NOT NULL;
CREATE UNIQUE INDEX named_sandboxes ON experiments (identifier)
  WHERE identifier IS NOT NULL AND (status = 'CREATING' OR (status != 'DESTROYED' AND container_id IS NOT NULL));
CREATE INDEX transitions_by_experiment ON transitions (experiment_id);
CREATE INDEX jobs_by_experiment ON jobs (experiment_id);
CREATE INDEX unfinished_jobs ON jobs (experiment_id) WHERE status IN ('PENDING', 'RUNNING');
CREATE INDEX file_writes_by_experiment ON file_writes (experiment_id);
CREATE INDEX baselines_by_experiment ON baselines (experiment_id);
CREATE INDEX baselines_by_tree ON baselines (tree);
CREATE INDEX applies_by_experiment ON applies (experiment_id);
CREATE INDEX unsettled_applies ON applies (state) WHERE state != 'applied';
CREATE INDEX unfinished_runs ON runs (identifier) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_by_identifier ON runs (identifier, ended_at);
CREATE INDEX runs_by_experiment ON runs (experiment_id);
COMMIT;
