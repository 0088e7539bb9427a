PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1396854083;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (id TEXT NOT NULL) STRICT;
INSERT INTO instance VALUES('19d6cafd8d490591');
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
INSERT INTO experiments VALUES(1,'exp_80018a379edd','shop','{ROOT}/shop','Mend the café','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','["mkdir out"]','',NULL,NULL,0,1577918779501,1577918779748,NULL,NULL,NULL,'DESTROYED',1577918779724,1577918779734,1577918779748,1577918780676,2.0,2147483648,120,512,'7b15537dce58d91f1e1a22c4ec6b5f9fc7cc02c88cc0037020e90b57a324bf13','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(2,'exp_30587d73ed1a','shop','{ROOT}/shop','Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','[]','',NULL,NULL,0,1577918779872,1577918780218,NULL,NULL,NULL,'DESTROYED',1577918780211,1577918780214,1577918780218,1577918780741,2.0,2147483648,120,512,'1a44d996301e37eff7fca027c6c8045356c995c1f4aba6e8a594cf5fd66da7fa','{ENGINE}','sha256:5b3ffe4e090e53bfade276e70fd75b2a3dd06900ae2587aafa891ad22d0fb692','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]','snap_5210633ebeaf','exp_80018a379edd',3,3,NULL);
INSERT INTO experiments VALUES(3,'exp_f597240ce822','shop','{ROOT}/shop','replay of Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577918780220,1577918780488,NULL,NULL,NULL,'DESTROYED',1577918780488,NULL,NULL,1577918780812,2.0,2147483648,120,512,'0456793b37617055d10d8b3df796a4967deb5201c75e7861a7272b4ae050751d','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','',4,'[]','["exp_30587d73ed1a had variables that this experiment lacks: MODE. Values are never stored, so pass them in environment_allowlist."]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,'exp_30587d73ed1a');
INSERT INTO experiments VALUES(4,'exp_3957db515029','shop','{ROOT}/shop',NULL,'sandbox-test/busybox','allowlist','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,'1000',0,1577918780816,1577918781072,NULL,NULL,NULL,'FAILED',1577918781065,1577918781068,1577918781072,NULL,2.0,2147483648,120,512,'00fe882ac10bf5ae4da3f3393087d0020fcce327a16223be3d46f20ce6d5efa5','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','1000',5,'[]','[]',NULL,NULL,NULL,'','','["allowed.invalid"]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(5,'exp_a8c2668874d1','demo',NULL,NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,3602000,1577918781078,1577918781286,1577922383286,NULL,NULL,'DESTROYED',1577918781278,1577918781280,1577918781286,1577918781350,2.0,2147483648,120,512,'a4310c16642f2a4b79f9a927c8492f9a5341d74cef3e5bf4d881399aea647917','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','1000:1000',NULL,'[]','["The changes are those of the last look: later ones were discarded on request."]',NULL,'demo',1577922381279,'mcp-sbx-demo-2a97516c','72107bdee60f0b14','[]',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE transitions (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  from_status TEXT,
  to_status TEXT NOT NULL,
  reason TEXT,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO transitions VALUES(1,'exp_80018a379edd',NULL,'CREATING','requested',1577918779501);
INSERT INTO transitions VALUES(2,'exp_80018a379edd','CREATING','READY','the sandbox is ready',1577918779724);
INSERT INTO transitions VALUES(3,'exp_80018a379edd','READY','RUNNING','job_0d3501141825 was submitted',1577918779734);
INSERT INTO transitions VALUES(4,'exp_80018a379edd','RUNNING','FAILED','job_0d3501141825 exited with 3',1577918779737);
INSERT INTO transitions VALUES(5,'exp_80018a379edd','FAILED','RUNNING','job_b3872ecbfa62 was submitted',1577918779739);
INSERT INTO transitions VALUES(6,'exp_80018a379edd','RUNNING','FAILED','job_b3872ecbfa62 exited with 1',1577918779748);
INSERT INTO transitions VALUES(7,'exp_30587d73ed1a',NULL,'CREATING','requested',1577918779872);
INSERT INTO transitions VALUES(8,'exp_30587d73ed1a','CREATING','READY','the sandbox is ready',1577918780211);
INSERT INTO transitions VALUES(9,'exp_30587d73ed1a','READY','RUNNING','job_4e6534e4426e was submitted',1577918780214);
INSERT INTO transitions VALUES(10,'exp_30587d73ed1a','RUNNING','READY','job_4e6534e4426e exited with 0',1577918780218);
INSERT INTO transitions VALUES(11,'exp_f597240ce822',NULL,'CREATING','requested',1577918780220);
INSERT INTO transitions VALUES(12,'exp_f597240ce822','CREATING','READY','the sandbox is ready',1577918780488);
INSERT INTO transitions VALUES(13,'exp_80018a379edd','FAILED','DESTROYED','requested',1577918780676);
INSERT INTO transitions VALUES(14,'exp_30587d73ed1a','READY','DESTROYED','requested',1577918780741);
INSERT INTO transitions VALUES(15,'exp_f597240ce822','READY','DESTROYED','requested',1577918780812);
INSERT INTO transitions VALUES(16,'exp_3957db515029',NULL,'CREATING','requested',1577918780816);
INSERT INTO transitions VALUES(17,'exp_3957db515029','CREATING','READY','the sandbox is ready',1577918781065);
INSERT INTO transitions VALUES(18,'exp_3957db515029','READY','RUNNING','job_39c931f03fb8 was submitted',1577918781068);
INSERT INTO transitions VALUES(19,'exp_3957db515029','RUNNING','FAILED','job_39c931f03fb8 exited with 1',1577918781072);
INSERT INTO transitions VALUES(20,'exp_a8c2668874d1',NULL,'CREATING','requested',1577918781078);
INSERT INTO transitions VALUES(21,'exp_a8c2668874d1','CREATING','READY','the sandbox is ready',1577918781278);
INSERT INTO transitions VALUES(22,'exp_a8c2668874d1','READY','RUNNING','job_36ba651a11b6 was submitted',1577918781280);
INSERT INTO transitions VALUES(23,'exp_a8c2668874d1','RUNNING','READY','job_36ba651a11b6 exited with 0',1577918781284);
INSERT INTO transitions VALUES(24,'exp_a8c2668874d1','READY','RUNNING','job_a277142ee3e8 was submitted',1577918781284);
INSERT INTO transitions VALUES(25,'exp_a8c2668874d1','RUNNING','FAILED','job_a277142ee3e8 exited with 2',1577918781286);
INSERT INTO transitions VALUES(26,'exp_a8c2668874d1','FAILED','DESTROYED','requested',1577918781350);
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
INSERT INTO jobs VALUES(1,'job_ac286e5319a1','exp_80018a379edd','setup','mkdir out','[]','','',120,NULL,1577918779721,'COMPLETED',1577918779722,2,NULL,0,0,1,1544192,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(2,'job_0d3501141825','exp_80018a379edd','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577918779733,'COMPLETED',1577918779734,2,NULL,3,0,1,1589248,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(3,'job_b3872ecbfa62','exp_80018a379edd','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577918779739,'COMPLETED',1577918779740,8,1798584379741578460,1,0,1,1589248,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(4,'job_4e6534e4426e','exp_30587d73ed1a','command','echo more >>cart.txt','[]','','',120,NULL,1577918780214,'COMPLETED',1577918780215,2,NULL,0,0,1,1527808,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(5,'job_6e8baecff948','exp_f597240ce822','setup','mkdir out','[]','','',120,NULL,1577918780462,'COMPLETED',1577918780462,1,NULL,0,0,1,1544192,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(6,'job_5174e5ba3d5d','exp_f597240ce822','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577918780467,'COMPLETED',1577918780467,2,NULL,3,0,1,1589248,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(7,'job_a4ec8ef749aa','exp_f597240ce822','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577918780470,'COMPLETED',1577918780470,6,1798584380471967700,1,0,0,1589248,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(8,'job_9f13322653f4','exp_f597240ce822','command','echo more >>cart.txt','[]','','',120,NULL,1577918780486,'COMPLETED',1577918780486,1,NULL,0,0,0,1589248,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(9,'job_39c931f03fb8','exp_3957db515029','command','echo unsaved >notes.txt; wget http://refused.invalid/','[]','','',120,NULL,1577918781068,'COMPLETED',1577918781068,3,NULL,1,0,1,1589248,NULL,NULL,'The allowlist refused refused.invalid. If the work needs that, create an experiment with it in allowed_hosts. If the user has set SANDBOX_MCP_ALLOWED_HOSTS, it must be there too.','[]',0,100,X'',X'',X'436f6e6e656374696e6720746f203132372e302e302e313a363130383020283132372e302e302e313a3631303830290a776765743a207365727665722072657475726e6564206572726f723a20485454502f312e312034303320466f7262696464656e0a',X'',X'');
INSERT INTO jobs VALUES(10,'job_36ba651a11b6','exp_a8c2668874d1','command','echo kept | tee /artifacts/file.txt','[]','','',120,NULL,1577918781280,'COMPLETED',1577918781280,3,NULL,0,0,2,1396736,NULL,NULL,NULL,'[]',5,0,X'6b6570740a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(11,'job_a277142ee3e8','exp_a8c2668874d1','command','exit 2','[]','','',120,NULL,1577918781284,'COMPLETED',1577918781285,1,NULL,2,0,1,1396736,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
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
INSERT INTO file_writes VALUES(1,'exp_80018a379edd',1,'new/file.txt',1577918779728,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(2,'exp_80018a379edd',1,'cart.txt',1577918779731,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(3,'exp_80018a379edd',3,'',1577918779753,'sync',1,2,1,NULL,NULL,X'');
INSERT INTO file_writes VALUES(4,'exp_f597240ce822',5,'new/file.txt',1577918780464,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(5,'exp_f597240ce822',5,'cart.txt',1577918780465,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(6,'exp_f597240ce822',7,'',1577918780477,'sync',4,5,1,NULL,NULL,X'');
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
INSERT INTO artifacts VALUES('art_7c4030efefc9','exp_80018a379edd','/workspace/cart.txt','artifacts/exp_80018a379edd/cart.txt',12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',1577918779765);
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
INSERT INTO baselines VALUES(1,'exp_80018a379edd',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(2,'exp_80018a379edd',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798584379748604622,'["out/"]');
INSERT INTO baselines VALUES(3,'exp_30587d73ed1a',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798584380216783638,'["out/"]');
INSERT INTO baselines VALUES(4,'exp_f597240ce822',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(5,'exp_f597240ce822',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798584380480604626,'["out/"]');
INSERT INTO baselines VALUES(6,'exp_3957db515029',3,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798584381064604630,'[]');
INSERT INTO baselines VALUES(7,'exp_a8c2668874d1',4,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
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
INSERT INTO baseline_stamps VALUES(6,X'bd479bf8ea23cbd97140eb634d6b682c097c569f13d1b5cf09b5e8a5c7936251adf56e1262775cfa7954345d9890492c89f25302a03a81ac');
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
INSERT INTO patch_files VALUES(2,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',-5989644688946428455,1,1,0);
INSERT INTO patch_files VALUES(2,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',577952903018019477,0,0,1);
INSERT INTO patch_files VALUES(2,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',5494158114540200855,1,0,0);
INSERT INTO patch_files VALUES(2,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-4598197144162473323,2,1,0);
INSERT INTO patch_files VALUES(3,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',-1419212663547596475,0,0,1);
INSERT INTO patch_files VALUES(3,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',6102043168510640947,1,0,0);
INSERT INTO patch_files VALUES(3,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(5,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',570818919866034545,2,1,0);
INSERT INTO patch_files VALUES(5,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',9060085116726549331,0,0,1);
INSERT INTO patch_files VALUES(5,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',3808255544279508385,1,0,0);
INSERT INTO patch_files VALUES(5,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(6,'notes.txt','file',420,8,'cfc86eaf94ae7ae0c50f134845181941b9500a6d1dc7f8cd1e93871f458d077e',-5249003528429473651,1,0,0);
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
INSERT INTO applies VALUES(1,'d6b1aa040784','exp_80018a379edd','applied',NULL,0,1577918780598);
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
INSERT INTO hosts VALUES('exp_3957db515029','refused.invalid',80,0,1,0,'it is not in allowed_hosts',1577918781071);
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
INSERT INTO snapshots VALUES(1,'snap_91ad32001c40','deps','exp_80018a379edd',3,3,2,0,1577918779771,1577918779771,1015623,NULL,'[]',X'010100010000');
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
INSERT INTO replay_steps VALUES('exp_f597240ce822',0,'setup',1,'mkdir out',0,'job_6e8baecff948',0,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',1,'write',1,'new/file.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',2,'edit',2,'cart.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',3,'command',2,'rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3',3,'job_5174e5ba3d5d',3,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',4,'test',3,'echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1',1,'job_a4ec8ef749aa',1,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',5,'sync',3,'files from the host: 1',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_f597240ce822',6,'command',4,'echo more >>cart.txt',0,'job_9f13322653f4',0,1,NULL);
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
INSERT INTO runs VALUES(1,'50292130-6ca4-4545-8c1b-5d7fd9a7470e','demo','d244b8b06355',0,1577918781077,'failed',1577918781279,1577918781288,'exp_a8c2668874d1','a4310c16642f2a4b79f9a927c8492f9a5341d74cef3e5bf4d881399aea647917','mcp-sbx-demo-2a97516c','runs/demo/50292130-6ca4-4545-8c1b-5d7fd9a7470e',NULL,'command 1 failed with exit 2');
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
INSERT INTO run_commands VALUES(1,0,'completed',0,1577918781280,1577918781284,0,0,'job_36ba651a11b6',NULL,'/workspace','[]','echo kept | tee /artifacts/file.txt','[]');
INSERT INTO run_commands VALUES(1,1,'failed',2,1577918781285,1577918781286,0,0,'job_a277142ee3e8',NULL,'/workspace','[]','exit 2','[]');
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
INSERT INTO run_artifacts VALUES(1,'file.txt',5,'78051faade059d70866df6a3fb83ef348721fd74a87e93ef95c493f87d0d236b',-3605807239956494489);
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
