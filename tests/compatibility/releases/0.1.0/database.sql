PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1396854083;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (id TEXT NOT NULL) STRICT;
INSERT INTO instance VALUES('b8f7976ca658418d');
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
INSERT INTO experiments VALUES(1,'exp_61466f1589f0','shop','{ROOT}/shop','Mend the café','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','["mkdir out"]','',NULL,NULL,0,1577915604950,1577915605229,NULL,NULL,NULL,'DESTROYED',1577915605202,1577915605212,1577915605229,1577915606197,2.0,2147483648,120,512,'c546638e3252fa7ce107bfa8d78473cb5c15813c324cd81d04a42a7e6ac96117','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(2,'exp_17d741d6e1e9','shop','{ROOT}/shop','Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','[]','',NULL,NULL,0,1577915605364,1577915605722,NULL,NULL,NULL,'DESTROYED',1577915605716,1577915605719,1577915605722,1577915606261,2.0,2147483648,120,512,'2332a33118040208d49a6ba5e100e20c4f60c9a83ed52f4866f7da20a1117e93','{ENGINE}','sha256:de079fa4937261a4cd5907781393a67d734e6265cdd9d88653414d633a3f2e52','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]','snap_fa6c622a3b3d','exp_61466f1589f0',3,3,NULL);
INSERT INTO experiments VALUES(3,'exp_ecb443bd643a','shop','{ROOT}/shop','replay of Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577915605724,1577915606003,NULL,NULL,NULL,'DESTROYED',1577915606003,NULL,NULL,1577915606331,2.0,2147483648,120,512,'041b7fea9efe53e2b18d9c083bf926d3a315e764c934017933e8d6268ac56bf0','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','',4,'[]','["exp_17d741d6e1e9 had variables that this experiment lacks: MODE. Values are never stored, so pass them in environment_allowlist."]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,'exp_17d741d6e1e9');
INSERT INTO experiments VALUES(4,'exp_085a63b4839c','shop','{ROOT}/shop',NULL,'sandbox-test/busybox','allowlist','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,'1000',0,1577915606335,1577915606581,NULL,NULL,NULL,'FAILED',1577915606574,1577915606576,1577915606581,NULL,2.0,2147483648,120,512,'4afb6fcb3d64a63e6d88d339c35f7d8dc59d519083e38de5740665d4ea77c579','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','1000',5,'[]','[]',NULL,NULL,NULL,'','','["allowed.invalid"]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO experiments VALUES(5,'exp_53b59479459d','demo',NULL,NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,3602000,1577915606587,1577915606842,1577919208842,NULL,NULL,'DESTROYED',1577915606835,1577915606836,1577915606842,1577915606902,2.0,2147483648,120,512,'e0f022255b4c415d13018525c6ea8542fadf56c439c21f3bcbb3a15fb219a088','{ENGINE}','sha256:0195f1ad0a7a30fd77e5cf794a4fae7c842bf0536d1b15ed9bee661c36d6aa86','none','1000:1000',NULL,'[]','["The changes are those of the last look: later ones were discarded on request."]',NULL,'demo',1577919206836,'mcp-sbx-demo-2a97516c','72107bdee60f0b14','[]',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE transitions (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  from_status TEXT,
  to_status TEXT NOT NULL,
  reason TEXT,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO transitions VALUES(1,'exp_61466f1589f0',NULL,'CREATING','requested',1577915604950);
INSERT INTO transitions VALUES(2,'exp_61466f1589f0','CREATING','READY','the sandbox is ready',1577915605202);
INSERT INTO transitions VALUES(3,'exp_61466f1589f0','READY','RUNNING','job_0397c8cc5cf2 was submitted',1577915605212);
INSERT INTO transitions VALUES(4,'exp_61466f1589f0','RUNNING','FAILED','job_0397c8cc5cf2 exited with 3',1577915605215);
INSERT INTO transitions VALUES(5,'exp_61466f1589f0','FAILED','RUNNING','job_7681b902ae6c was submitted',1577915605219);
INSERT INTO transitions VALUES(6,'exp_61466f1589f0','RUNNING','FAILED','job_7681b902ae6c exited with 1',1577915605229);
INSERT INTO transitions VALUES(7,'exp_17d741d6e1e9',NULL,'CREATING','requested',1577915605364);
INSERT INTO transitions VALUES(8,'exp_17d741d6e1e9','CREATING','READY','the sandbox is ready',1577915605716);
INSERT INTO transitions VALUES(9,'exp_17d741d6e1e9','READY','RUNNING','job_eae5c40379db was submitted',1577915605719);
INSERT INTO transitions VALUES(10,'exp_17d741d6e1e9','RUNNING','READY','job_eae5c40379db exited with 0',1577915605722);
INSERT INTO transitions VALUES(11,'exp_ecb443bd643a',NULL,'CREATING','requested',1577915605724);
INSERT INTO transitions VALUES(12,'exp_ecb443bd643a','CREATING','READY','the sandbox is ready',1577915606003);
INSERT INTO transitions VALUES(13,'exp_61466f1589f0','FAILED','DESTROYED','requested',1577915606197);
INSERT INTO transitions VALUES(14,'exp_17d741d6e1e9','READY','DESTROYED','requested',1577915606261);
INSERT INTO transitions VALUES(15,'exp_ecb443bd643a','READY','DESTROYED','requested',1577915606331);
INSERT INTO transitions VALUES(16,'exp_085a63b4839c',NULL,'CREATING','requested',1577915606335);
INSERT INTO transitions VALUES(17,'exp_085a63b4839c','CREATING','READY','the sandbox is ready',1577915606574);
INSERT INTO transitions VALUES(18,'exp_085a63b4839c','READY','RUNNING','job_490ef012246e was submitted',1577915606576);
INSERT INTO transitions VALUES(19,'exp_085a63b4839c','RUNNING','FAILED','job_490ef012246e exited with 1',1577915606581);
INSERT INTO transitions VALUES(20,'exp_53b59479459d',NULL,'CREATING','requested',1577915606587);
INSERT INTO transitions VALUES(21,'exp_53b59479459d','CREATING','READY','the sandbox is ready',1577915606835);
INSERT INTO transitions VALUES(22,'exp_53b59479459d','READY','RUNNING','job_0de82f1493a8 was submitted',1577915606836);
INSERT INTO transitions VALUES(23,'exp_53b59479459d','RUNNING','READY','job_0de82f1493a8 exited with 0',1577915606840);
INSERT INTO transitions VALUES(24,'exp_53b59479459d','READY','RUNNING','job_443012c5dac4 was submitted',1577915606840);
INSERT INTO transitions VALUES(25,'exp_53b59479459d','RUNNING','FAILED','job_443012c5dac4 exited with 2',1577915606842);
INSERT INTO transitions VALUES(26,'exp_53b59479459d','FAILED','DESTROYED','requested',1577915606902);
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
INSERT INTO jobs VALUES(1,'job_fd678316106f','exp_61466f1589f0','setup','mkdir out','[]','','',120,NULL,1577915605199,'COMPLETED',1577915605199,2,NULL,0,0,0,1556480,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(2,'job_0397c8cc5cf2','exp_61466f1589f0','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577915605212,'COMPLETED',1577915605212,3,NULL,3,0,1,1687552,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(3,'job_7681b902ae6c','exp_61466f1589f0','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577915605219,'COMPLETED',1577915605219,9,1798581205221161736,1,0,0,1556480,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(4,'job_eae5c40379db','exp_17d741d6e1e9','command','echo more >>cart.txt','[]','','',120,NULL,1577915605719,'COMPLETED',1577915605719,2,NULL,0,0,1,1556480,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(5,'job_3c1c1b99292c','exp_ecb443bd643a','setup','mkdir out','[]','','',120,NULL,1577915605966,'COMPLETED',1577915605966,2,NULL,0,0,1,1556480,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(6,'job_5594ac81ce55','exp_ecb443bd643a','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577915605973,'COMPLETED',1577915605973,2,NULL,3,0,2,1687552,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'');
INSERT INTO jobs VALUES(7,'job_ff452c0f02e6','exp_ecb443bd643a','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',120,NULL,1577915605976,'COMPLETED',1577915605976,8,1798581205978226350,1,0,0,1556480,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","outcome":"failed","passed":2,"skipped":0,"total":3}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(8,'job_fd49607fceb6','exp_ecb443bd643a','command','echo more >>cart.txt','[]','','',120,NULL,1577915606000,'COMPLETED',1577915606000,1,NULL,0,0,1,1556480,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
INSERT INTO jobs VALUES(9,'job_490ef012246e','exp_085a63b4839c','command','echo unsaved >notes.txt; wget http://refused.invalid/','[]','','',120,NULL,1577915606576,'COMPLETED',1577915606576,3,NULL,1,0,1,1556480,NULL,NULL,'The allowlist refused refused.invalid. If the work needs that, create an experiment with it in allowed_hosts. If the user has set SANDBOX_MCP_ALLOWED_HOSTS, it must be there too.','[]',0,100,X'',X'',X'436f6e6e656374696e6720746f203132372e302e302e313a363130383020283132372e302e302e313a3631303830290a776765743a207365727665722072657475726e6564206572726f723a20485454502f312e312034303320466f7262696464656e0a',X'',X'');
INSERT INTO jobs VALUES(10,'job_0de82f1493a8','exp_53b59479459d','command','echo kept | tee /artifacts/file.txt','[]','','',120,NULL,1577915606836,'COMPLETED',1577915606837,2,NULL,0,0,2,1556480,NULL,NULL,NULL,'[]',5,0,X'6b6570740a',X'',X'',X'',X'');
INSERT INTO jobs VALUES(11,'job_443012c5dac4','exp_53b59479459d','command','exit 2','[]','','',120,NULL,1577915606840,'COMPLETED',1577915606841,1,NULL,2,0,0,1556480,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'');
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
INSERT INTO file_writes VALUES(1,'exp_61466f1589f0',1,'new/file.txt',1577915605206,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(2,'exp_61466f1589f0',1,'cart.txt',1577915605209,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(3,'exp_61466f1589f0',3,'',1577915605233,'sync',1,2,1,NULL,NULL,X'');
INSERT INTO file_writes VALUES(4,'exp_ecb443bd643a',5,'new/file.txt',1577915605970,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(5,'exp_ecb443bd643a',5,'cart.txt',1577915605971,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(6,'exp_ecb443bd643a',7,'',1577915605985,'sync',4,5,1,NULL,NULL,X'');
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
INSERT INTO artifacts VALUES('art_e59ba46e6c0d','exp_61466f1589f0','/workspace/cart.txt','artifacts/exp_61466f1589f0/cart.txt',12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',1577915605250);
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
INSERT INTO baselines VALUES(1,'exp_61466f1589f0',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(2,'exp_61466f1589f0',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798581205232585759,'["out/"]');
INSERT INTO baselines VALUES(3,'exp_17d741d6e1e9',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798581205720891439,'["out/"]');
INSERT INTO baselines VALUES(4,'exp_ecb443bd643a',1,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
INSERT INTO baselines VALUES(5,'exp_ecb443bd643a',2,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798581205996585763,'["out/"]');
INSERT INTO baselines VALUES(6,'exp_085a63b4839c',3,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',1798581206572585767,'[]');
INSERT INTO baselines VALUES(7,'exp_53b59479459d',4,'','[]','[]','[]','["node_modules",".venv","venv","__pycache__",".pytest_cache",".mypy_cache",".ruff_cache","target","dist","build",".next",".nuxt",".turbo",".gradle",".terraform","vendor",".DS_Store","*.pyc","*.log"]',0,'[]');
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
INSERT INTO baseline_stamps VALUES(6,X'9bb1256286599ef4f104cad5d21a8d6f15044112a16d594cf70d0d4aaf42a841c3290198dc76d295f3bc0e1e2dde6cd5d93be539f4684c65');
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
INSERT INTO patch_files VALUES(2,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',6578901893427406803,1,1,0);
INSERT INTO patch_files VALUES(2,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',7724575567268152927,0,0,1);
INSERT INTO patch_files VALUES(2,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',-3853669467291735133,1,0,0);
INSERT INTO patch_files VALUES(2,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-5605152812247463791,2,1,0);
INSERT INTO patch_files VALUES(3,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',6408245214009808361,0,0,1);
INSERT INTO patch_files VALUES(3,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',8308075937699082005,1,0,0);
INSERT INTO patch_files VALUES(3,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(5,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-3405584523686297805,2,1,0);
INSERT INTO patch_files VALUES(5,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',6388044208933372685,0,0,1);
INSERT INTO patch_files VALUES(5,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',4218568132835718477,1,0,0);
INSERT INTO patch_files VALUES(5,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(6,'notes.txt','file',420,8,'cfc86eaf94ae7ae0c50f134845181941b9500a6d1dc7f8cd1e93871f458d077e',-1219986411719334575,1,0,0);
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
INSERT INTO applies VALUES(1,'60a3a94fd235','exp_61466f1589f0','applied',NULL,0,1577915606120);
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
INSERT INTO hosts VALUES('exp_085a63b4839c','refused.invalid',80,0,1,0,'it is not in allowed_hosts',1577915606579);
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
INSERT INTO snapshots VALUES(1,'snap_2259d4a7e6da','deps','exp_61466f1589f0',3,3,2,0,1577915605256,1577915605256,1015623,NULL,'[]',X'010100010000');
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
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',0,'setup',1,'mkdir out',0,'job_3c1c1b99292c',0,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',1,'write',1,'new/file.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',2,'edit',2,'cart.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',3,'command',2,'rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3',3,'job_5594ac81ce55',3,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',4,'test',3,'echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1',1,'job_ff452c0f02e6',1,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',5,'sync',3,'files from the host: 1',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_ecb443bd643a',6,'command',4,'echo more >>cart.txt',0,'job_fd49607fceb6',0,1,NULL);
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
INSERT INTO runs VALUES(1,'ee0dea54-a1b3-46d4-8a56-737a429a0d4e','demo','6efd23c12178',0,1577915606586,'failed',1577915606836,1577915606844,'exp_53b59479459d','e0f022255b4c415d13018525c6ea8542fadf56c439c21f3bcbb3a15fb219a088','mcp-sbx-demo-2a97516c','runs/demo/ee0dea54-a1b3-46d4-8a56-737a429a0d4e',NULL,'command 1 failed with exit 2');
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
INSERT INTO run_commands VALUES(1,0,'completed',0,1577915606837,1577915606840,0,0,'job_0de82f1493a8',NULL,'/workspace','[]','echo kept | tee /artifacts/file.txt','[]');
INSERT INTO run_commands VALUES(1,1,'failed',2,1577915606841,1577915606842,0,0,'job_443012c5dac4',NULL,'/workspace','[]','exit 2','[]');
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
INSERT INTO run_artifacts VALUES(1,'file.txt',5,'78051faade059d70866df6a3fb83ef348721fd74a87e93ef95c493f87d0d236b',5972284503361367427);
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
