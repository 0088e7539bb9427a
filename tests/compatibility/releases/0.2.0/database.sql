PRAGMA auto_vacuum = 2;
PRAGMA application_id = 1396854083;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE instance (id TEXT NOT NULL) STRICT;
INSERT INTO instance VALUES('db7994e5ffc29d57');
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
, has_chosen_timeout INTEGER NOT NULL DEFAULT 0, root_notice TEXT, environment TEXT NOT NULL DEFAULT '{}', network_changes INTEGER NOT NULL DEFAULT 0, build_access TEXT, learns_registries INTEGER NOT NULL DEFAULT 0, has_private_files INTEGER NOT NULL DEFAULT 0, learned_key TEXT, authority_certificate TEXT NOT NULL DEFAULT '', authority_key TEXT NOT NULL DEFAULT '', saved_at INTEGER, saved_job INTEGER NOT NULL DEFAULT 0, saved_write INTEGER NOT NULL DEFAULT 0, loss_note TEXT, lacks_work INTEGER NOT NULL DEFAULT 0, destroy_step TEXT, wants_history INTEGER NOT NULL DEFAULT 0, request_include TEXT NOT NULL DEFAULT '[]', request_exclude TEXT NOT NULL DEFAULT '[]', commits TEXT NOT NULL DEFAULT '{}', services TEXT NOT NULL DEFAULT '[]', available_services TEXT NOT NULL DEFAULT '[]') STRICT;
INSERT INTO experiments VALUES(1,'exp_65be6dd2926e','ledger','{ROOT}/ledger',NULL,'sandbox-test/python','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577889853631,1577889854566,NULL,NULL,NULL,'DESTROYED',1577889854525,1577889854531,1577889854566,1577889855186,2.0,2147483648,120,512,'646af7f6c6e60da1be9aec1c1b3f50db689cb11cea11927154ab0c2b17647a0a','{ENGINE}','sha256:bbd0094dc11b88372c50045c8405bf14550e4bf4acfa26f6ecb075af6f2cef7b','none','',2,'[{"count":1,"examples":[".git"],"reason":"excluded"}]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{"cached":false,"choice":"auto","failure":null,"has_chosen_image":false,"inputs":{".sandbox-mcp.json":"2080ad350e33cb3e4bcf24d017bf25a72550ad65f770028cfe32524965ed0677"},"installs":[],"snapshot_id":"snap_2594a090e80b","source":".sandbox-mcp.json","status":"ready","steps":[{"command":"echo built >$HOME/note","exit_code":0,"job_id":"job_9b7eab21e727"}],"variables":[]}',5,NULL,0,0,'742afcadb7dd28ca59d75151e4e6f43f34652a57a26fbefc9703abe35e1fca14',replace('-----BEGIN CERTIFICATE-----\nMIIBkTCCATegAwIBAgIQSYqvXiKQamQc4N+fPOm2BjAKBggqhkjOPQQDAjAnMSUw\nIwYDVQQDDBxzYW5kYm94LW1jcCBleHBfNjViZTZkZDI5MjZlMB4XDTI2MTIyODE0\nNDQxM1oXDTM3MDEwMTE0NDQxM1owJzElMCMGA1UEAwwcc2FuZGJveC1tY3AgZXhw\nXzY1YmU2ZGQyOTI2ZTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABAL+EHEJ0WcY\nus8GOCqpi4wcgpJKLBCSblGmk7z09CTDXhpszB/aOhzrzOkjPI6zOr33rYQkZlfP\nX62O+iyMMI+jRTBDMBIGA1UdEwEB/wQIMAYBAf8CAQAwDgYDVR0PAQH/BAQDAgEG\nMB0GA1UdDgQWBBTLCkmb8L5sEhIBgTqA82Juut2JBjAKBggqhkjOPQQDAgNIADBF\nAiB907CYnlEtpguiSEw9FJ9FsDQkpffDTNNxIHhzTf+PsQIhAIYGVYaWjks9L9jv\n6MRKQmbcRudXkZUsfua+sVlQCAMy\n-----END CERTIFICATE-----\n','\n',char(10)),replace('-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgYQ18pHabs6jIWBiP\nuk9cAo64GYH/Jx0x6Thq7Yn/aXqhRANCAAQC/hBxCdFnGLrPBjgqqYuMHIKSSiwQ\nkm5RppO89PQkw14abMwf2joc68zpIzyOszq9962EJGZXz1+tjvosjDCP\n-----END PRIVATE KEY-----\n','\n',char(10)),1577889855024,4,0,NULL,0,NULL,1,'[]','[]','{"objects/pack/pack-33753955f536410e9211af20ef23b98b7a6cefda.idx":{"digest":"2eb8dfa2a406b404c215592633b6d4337fa3541fa7e8da70492f67556a7501b0","size":1156},"objects/pack/pack-33753955f536410e9211af20ef23b98b7a6cefda.pack":{"digest":"83664fe8f7e71493f52c59238ed03db01e780db40bee4d4a022b65413eee5dd4","size":279},"refs":{"digest":"63ed08baeed985364980cc19504a78685d99f282bd13707be1b80de6932786c1","size":103},"tracked":{"digest":"55d3cde1fd38e4e9bdad1a20b0054ca028545f4d217a974b5c85e169c152b80b","size":41}}','[{"aliases":[],"command":[],"container":{"engine":"{ENGINE}","id":"36e9cd206e236a4a126743dc40d3cbda3594d6bb3171be343fdb3ba21f230fb9","image_id":"sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5","network":"container:646af7f6c6e60da1be9aec1c1b3f50db689cb11cea11927154ab0c2b17647a0a","user":""},"depends_on":[],"entrypoint":["httpd","-f","-p","80","-h","/etc"],"failure":"","image":"sandbox-test/busybox","job_id":"job_a3a7a60797ac","name":"web","open_ports":[80],"ready":[],"start_seconds":0,"status":"READY","user":"","variables":[],"workdir":"/"}]','[]');
INSERT INTO experiments VALUES(2,'exp_1c99863ff53d','library','{ROOT}/library',NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577889855244,1577889855614,NULL,NULL,NULL,'DESTROYED',1577889855614,NULL,NULL,1577889856167,2.0,2147483648,120,512,'9b2c25708b99c85992b328d126b3e7a84a23906e3a1bbd85dc4498136fc28f78','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','',1000,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{}',0,NULL,0,0,NULL,'','',1577889855955,0,0,NULL,0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(3,'exp_8e187d24205e','library','{ROOT}/library',NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577889855617,1577889855952,NULL,NULL,NULL,'DESTROYED',1577889855927,1577889855930,1577889855952,1577889856361,2.0,2147483648,120,512,'d2a60678f8676f2d50c984837308bd40dd7ff654296cbbdae555e93df1c84e09','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','',1000,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{}',0,NULL,0,0,NULL,'','',1577889856171,5,0,NULL,0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(4,'exp_3608b13e8af8','shop','{ROOT}/shop','Mend the café','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','["mkdir out"]','',NULL,NULL,0,1577889856380,1577889856691,NULL,NULL,NULL,'DESTROYED',1577889856630,1577889856646,1577889856692,1577889858800,2.0,2147483648,120,512,'c4c83a4459bd0fe4e1712ab9f2136e99ccb358ca7d54415065b8be8a73f8381f','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{}',0,NULL,0,0,NULL,'','',1577889858720,8,4,NULL,0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(5,'exp_242b6e7f63ea','shop','{ROOT}/shop','Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','["MODE"]','[]','',NULL,NULL,0,1577889856831,1577889857588,NULL,NULL,NULL,'DESTROYED',1577889857071,1577889857074,1577889857588,1577889858897,2.0,2147483648,120,512,'6eaecd24b291cc07bb262357f7f5dab7a652001d59c95843544c1ae270cfa119','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','',4,'[]','[]',NULL,NULL,NULL,'','','[]','snap_b654dc96f0d4','exp_3608b13e8af8',8,4,NULL,0,NULL,'{}',0,NULL,0,0,'sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','','',1577889858806,10,0,NULL,0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(6,'exp_da1ea901483a','shop','{ROOT}/shop','replay of Another way','sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,0,1577889857591,1577889858408,NULL,NULL,NULL,'DESTROYED',1577889858408,NULL,NULL,1577889858979,2.0,2147483648,120,512,'7d38813902eda9c9b4b33931422ce675e7bac178e560b541f4a76cefb6e168be','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','',4,'[]','["exp_242b6e7f63ea had variables that this experiment lacks: MODE. Values are never stored, so pass them in environment_allowlist."]',NULL,NULL,NULL,'','','[]',NULL,NULL,NULL,NULL,'exp_242b6e7f63ea',0,NULL,'{}',0,NULL,0,0,'sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','','',1577889858902,15,8,NULL,0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(7,'exp_7182f644f97d','shop','{ROOT}/shop',NULL,'sandbox-test/busybox','allowlist','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,'1000',0,1577889858982,1577889859211,NULL,NULL,NULL,'FAILED',1577889859196,1577889859199,1577889859211,NULL,2.0,2147483648,120,512,'e21039fe653b316ccb274e5554cfa4d75f22dcc8ebe18c295ac2722b0c5036b3','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','1000',5,'[]','[]',NULL,NULL,NULL,'','','["allowed.invalid"]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{}',0,NULL,0,0,NULL,'','',1577889859214,16,0,'The container is gone, so the changes are those of the last save, which came after its last command.',0,NULL,1,'[]','[]','{}','[]','[]');
INSERT INTO experiments VALUES(8,'exp_9314c377619d','demo',NULL,NULL,'sandbox-test/busybox','none','COPY_TO_SANDBOX','/workspace','[]','[]','',NULL,NULL,3602000,1577889859220,1577889859446,1577893461446,NULL,NULL,'DESTROYED',1577889859438,1577889859440,1577889859446,1577889859508,2.0,2147483648,120,512,'b8c73ca03990e02db06bfe1a8d0c33b3ecf107f3ad3ad96788b4529a8ca0e6d0','{ENGINE}','sha256:e46e52af6bee2c6a3ff0328a66faac56995dde86fd3342734e9b5fa9955ce0d5','none','1000:1000',NULL,'[]','["The changes are those of the last save: later ones were discarded on request."]',NULL,'demo',1577893459439,'mcp-sbx-demo-2a97516c','72107bdee60f0b14','[]',NULL,NULL,NULL,NULL,NULL,0,NULL,'{}',0,NULL,0,0,NULL,'','',NULL,0,0,NULL,0,NULL,0,'[]','[]','{}','[]','[]');
CREATE TABLE transitions (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  from_status TEXT,
  to_status TEXT NOT NULL,
  reason TEXT,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO transitions VALUES(1,'exp_65be6dd2926e',NULL,'CREATING','requested',1577889853631);
INSERT INTO transitions VALUES(2,'exp_65be6dd2926e','CREATING','READY','the sandbox is ready',1577889854525);
INSERT INTO transitions VALUES(3,'exp_65be6dd2926e','READY','RUNNING','job_63076d809df2 was submitted',1577889854531);
INSERT INTO transitions VALUES(4,'exp_65be6dd2926e','RUNNING','READY','job_63076d809df2 exited with 0',1577889854566);
INSERT INTO transitions VALUES(5,'exp_65be6dd2926e','READY','DESTROYED','requested',1577889855186);
INSERT INTO transitions VALUES(6,'exp_1c99863ff53d',NULL,'CREATING','requested',1577889855244);
INSERT INTO transitions VALUES(7,'exp_1c99863ff53d','CREATING','READY','the sandbox is ready',1577889855614);
INSERT INTO transitions VALUES(8,'exp_8e187d24205e',NULL,'CREATING','requested',1577889855617);
INSERT INTO transitions VALUES(9,'exp_8e187d24205e','CREATING','READY','the sandbox is ready',1577889855927);
INSERT INTO transitions VALUES(10,'exp_8e187d24205e','READY','RUNNING','job_005af12abe7a was submitted',1577889855930);
INSERT INTO transitions VALUES(11,'exp_8e187d24205e','RUNNING','READY','job_005af12abe7a exited with 0',1577889855952);
INSERT INTO transitions VALUES(12,'exp_1c99863ff53d','READY','DESTROYED','requested',1577889856167);
INSERT INTO transitions VALUES(13,'exp_8e187d24205e','READY','DESTROYED','requested',1577889856361);
INSERT INTO transitions VALUES(14,'exp_3608b13e8af8',NULL,'CREATING','requested',1577889856380);
INSERT INTO transitions VALUES(15,'exp_3608b13e8af8','CREATING','READY','the sandbox is ready',1577889856630);
INSERT INTO transitions VALUES(16,'exp_3608b13e8af8','READY','RUNNING','job_29b3bb076a4d was submitted',1577889856646);
INSERT INTO transitions VALUES(17,'exp_3608b13e8af8','RUNNING','FAILED','job_29b3bb076a4d exited with 3',1577889856652);
INSERT INTO transitions VALUES(18,'exp_3608b13e8af8','FAILED','RUNNING','job_a9197c9b6582 was submitted',1577889856657);
INSERT INTO transitions VALUES(19,'exp_3608b13e8af8','RUNNING','FAILED','job_a9197c9b6582 exited with 1',1577889856692);
INSERT INTO transitions VALUES(20,'exp_242b6e7f63ea',NULL,'CREATING','requested',1577889856831);
INSERT INTO transitions VALUES(21,'exp_242b6e7f63ea','CREATING','READY','the sandbox is ready',1577889857071);
INSERT INTO transitions VALUES(22,'exp_242b6e7f63ea','READY','RUNNING','job_9ed37beb906d was submitted',1577889857074);
INSERT INTO transitions VALUES(23,'exp_242b6e7f63ea','RUNNING','READY','job_9ed37beb906d exited with 0',1577889857076);
INSERT INTO transitions VALUES(24,'exp_242b6e7f63ea','READY','RUNNING','job_dbbbb8e91740 was submitted',1577889857079);
INSERT INTO transitions VALUES(25,'exp_242b6e7f63ea','RUNNING','READY','job_dbbbb8e91740 exited with 0',1577889857588);
INSERT INTO transitions VALUES(26,'exp_da1ea901483a',NULL,'CREATING','requested',1577889857591);
INSERT INTO transitions VALUES(27,'exp_da1ea901483a','CREATING','READY','the sandbox is ready',1577889858408);
INSERT INTO transitions VALUES(28,'exp_3608b13e8af8','FAILED','DESTROYED','requested',1577889858800);
INSERT INTO transitions VALUES(29,'exp_242b6e7f63ea','READY','DESTROYED','requested',1577889858897);
INSERT INTO transitions VALUES(30,'exp_da1ea901483a','READY','DESTROYED','requested',1577889858979);
INSERT INTO transitions VALUES(31,'exp_7182f644f97d',NULL,'CREATING','requested',1577889858982);
INSERT INTO transitions VALUES(32,'exp_7182f644f97d','CREATING','READY','the sandbox is ready',1577889859196);
INSERT INTO transitions VALUES(33,'exp_7182f644f97d','READY','RUNNING','job_ba498d16a302 was submitted',1577889859199);
INSERT INTO transitions VALUES(34,'exp_7182f644f97d','RUNNING','FAILED','job_ba498d16a302 exited with 1',1577889859211);
INSERT INTO transitions VALUES(35,'exp_9314c377619d',NULL,'CREATING','requested',1577889859220);
INSERT INTO transitions VALUES(36,'exp_9314c377619d','CREATING','READY','the sandbox is ready',1577889859438);
INSERT INTO transitions VALUES(37,'exp_9314c377619d','READY','RUNNING','job_029f69b33c8c was submitted',1577889859440);
INSERT INTO transitions VALUES(38,'exp_9314c377619d','RUNNING','READY','job_029f69b33c8c exited with 0',1577889859444);
INSERT INTO transitions VALUES(39,'exp_9314c377619d','READY','RUNNING','job_0470be906e35 was submitted',1577889859444);
INSERT INTO transitions VALUES(40,'exp_9314c377619d','RUNNING','FAILED','job_0470be906e35 exited with 2',1577889859446);
INSERT INTO transitions VALUES(41,'exp_9314c377619d','FAILED','DESTROYED','requested',1577889859508);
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
, service TEXT NOT NULL DEFAULT '', is_lasting INTEGER AS (kind IN ('entrypoint', 'keep_running', 'service')), is_automatic INTEGER NOT NULL DEFAULT 0, has_listened INTEGER NOT NULL DEFAULT 0, exchanged_bytes INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO jobs VALUES(1,'job_377add2d33e9','exp_65be6dd2926e','environment','[ -e /etc/gitconfig ] || printf ''[user]\n\tname = Sandbox\n\temail = sandbox@localhost\n[safe]\n\tdirectory = *\n'' >/etc/gitconfig; mkdir -p /var/tmp/environment && chmod 1777 /var/tmp/environment','[]','','root',1800,NULL,1577889853914,'COMPLETED',1577889853914,36,NULL,0,0,18,3346432,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(2,'job_9b7eab21e727','exp_65be6dd2926e','environment','echo built >$HOME/note','[]','','',1800,NULL,1577889854012,'COMPLETED',1577889854012,12,NULL,0,0,9,3375104,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(3,'job_a3a7a60797ac','exp_65be6dd2926e','service','httpd -f -p 80 -h /etc','["httpd","-f","-p","80","-h","/etc"]','/','',0,NULL,1577889854472,'CANCELLED',1577889854472,589,NULL,NULL,0,NULL,NULL,NULL,'It ended with its sandbox.',NULL,'[]',0,0,X'',X'',X'',X'',X'','web',1,0,0);
INSERT INTO jobs VALUES(4,'job_63076d809df2','exp_65be6dd2926e','command','echo 2 >>sums.txt && git commit -am Two && cp $HOME/note .','[]','','',120,NULL,1577889854531,'COMPLETED',1577889854531,34,NULL,0,0,24,4935680,NULL,NULL,NULL,'[]',51,0,X'5b6d61696e20333431663261385d2054776f0a20312066696c65206368616e6765642c203120696e73657274696f6e282b290a',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(5,'job_005af12abe7a','exp_8e187d24205e','command','cat * | sha256sum >digest; rm ?','[]','','',120,NULL,1577889855930,'COMPLETED',1577889855930,20,NULL,0,0,21,1642496,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(6,'job_16b6518b55e9','exp_3608b13e8af8','setup','mkdir out','[]','','',120,NULL,1577889856627,'COMPLETED',1577889856627,2,NULL,0,0,1,1642496,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(7,'job_29b3bb076a4d','exp_3608b13e8af8','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577889856645,'COMPLETED',1577889856645,5,NULL,3,0,2,1622016,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(8,'job_a9197c9b6582','exp_3608b13e8af8','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',1800,NULL,1577889856657,'COMPLETED',1577889856657,24,1799073856679037093,1,0,8,2015232,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","incomplete":false,"outcome":"failed","passed":2,"reason":null,"skipped":0,"total":3,"unread_changes":["cart.txt","logo.bin","new/file.txt"]}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(9,'job_9ed37beb906d','exp_242b6e7f63ea','command','echo more >>cart.txt','[]','','',120,NULL,1577889857074,'COMPLETED',1577889857074,1,NULL,0,0,1,1622016,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(10,'job_dbbbb8e91740','exp_242b6e7f63ea','interactive','printf "Name? "; read name; echo $name >name.txt','[]','','',1800,NULL,1577889857079,'COMPLETED',1577889857079,507,NULL,0,0,2,1622016,NULL,NULL,NULL,'[]',6,0,X'4e616d653f20',X'',X'',X'',X'','',0,0,6);
INSERT INTO jobs VALUES(11,'job_eaff52ff3c42','exp_da1ea901483a','setup','mkdir out','[]','','',120,NULL,1577889857833,'COMPLETED',1577889857833,1,NULL,0,0,1,1642496,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(12,'job_6ebf3a34066d','exp_da1ea901483a','command','rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3','[]','','',120,NULL,1577889857839,'COMPLETED',1577889857839,5,NULL,3,0,2,1622016,NULL,NULL,NULL,'[]',4,4,X'6f75740a',X'',X'6572720a',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(13,'job_9d791ae90baf','exp_da1ea901483a','test','echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1','[]','','',1800,NULL,1577889857845,'COMPLETED',1577889857845,20,1799073857862822687,1,0,7,2015232,'{"detected":true,"failed":1,"failing_tests":["t.py::test_it"],"failures":[{"count":1,"file":"t.py","line":null,"message":"wrong","name":"t.py::test_it"}],"failures_total":1,"framework":"pytest","incomplete":false,"outcome":"failed","passed":2,"reason":null,"skipped":0,"total":3,"unread_changes":["cart.txt","logo.bin","new/file.txt"]}',NULL,NULL,'[]',56,0,X'4641494c454420742e70793a3a746573745f6974202d2077726f6e670a31206661696c65642c20322070617373656420696e20302e31730a',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(14,'job_368220ac42d7','exp_da1ea901483a','command','echo more >>cart.txt','[]','','',120,NULL,1577889857894,'COMPLETED',1577889857894,2,NULL,0,0,1,1622016,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(15,'job_5af6edb7dfbe','exp_da1ea901483a','interactive','printf "Name? "; read name; echo $name >name.txt','[]','','',1800,NULL,1577889857897,'COMPLETED',1577889857897,509,NULL,0,0,1,1622016,NULL,NULL,NULL,'[]',6,0,X'4e616d653f20',X'',X'',X'',X'','',0,0,6);
INSERT INTO jobs VALUES(16,'job_ba498d16a302','exp_7182f644f97d','command','echo unsaved >notes.txt; wget http://refused.invalid/','[]','','',120,NULL,1577889859199,'COMPLETED',1577889859199,10,NULL,1,0,3,1622016,NULL,NULL,'The allowlist refused refused.invalid. If the work needs that, call set_network with it among allowed_hosts. If the user has set SANDBOX_MCP_ALLOWED_HOSTS, it must be there too.','[]',0,100,X'',X'',X'436f6e6e656374696e6720746f203132372e302e302e313a363130383020283132372e302e302e313a3631303830290a776765743a207365727665722072657475726e6564206572726f723a20485454502f312e312034303320466f7262696464656e0a',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(17,'job_029f69b33c8c','exp_9314c377619d','command','echo kept | tee /artifacts/file.txt','[]','','',120,NULL,1577889859440,'COMPLETED',1577889859440,3,NULL,0,0,2,1490944,NULL,NULL,NULL,'[]',5,0,X'6b6570740a',X'',X'',X'',X'','',0,0,0);
INSERT INTO jobs VALUES(18,'job_0470be906e35','exp_9314c377619d','command','exit 2','[]','','',120,NULL,1577889859444,'COMPLETED',1577889859444,1,NULL,2,0,0,1490944,NULL,NULL,NULL,'[]',0,0,X'',X'',X'',X'',X'','',0,0,0);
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
INSERT INTO file_writes VALUES(1,'exp_3608b13e8af8',6,'new/file.txt',1577889856633,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(2,'exp_3608b13e8af8',6,'out/ignored.txt',1577889856637,'write',NULL,NULL,NULL,NULL,NULL,X'696e206e6f2070617463680a');
INSERT INTO file_writes VALUES(3,'exp_3608b13e8af8',6,'cart.txt',1577889856642,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(4,'exp_3608b13e8af8',8,'',1577889856699,'sync',4,5,1,NULL,NULL,X'');
INSERT INTO file_writes VALUES(5,'exp_da1ea901483a',11,'new/file.txt',1577889857836,'write',NULL,NULL,NULL,NULL,NULL,X'7772697474656e0a');
INSERT INTO file_writes VALUES(6,'exp_da1ea901483a',11,'out/ignored.txt',1577889857837,'write',NULL,NULL,NULL,NULL,NULL,X'696e206e6f2070617463680a');
INSERT INTO file_writes VALUES(7,'exp_da1ea901483a',11,'cart.txt',1577889857838,'edit',NULL,NULL,NULL,0,X'74776f',X'32');
INSERT INTO file_writes VALUES(8,'exp_da1ea901483a',13,'',1577889857877,'sync',7,8,1,NULL,NULL,X'');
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
INSERT INTO artifacts VALUES('art_8c7ffc19658b','exp_3608b13e8af8','/workspace/cart.txt','artifacts/exp_3608b13e8af8/cart.txt',12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',1577889856718);
CREATE TABLE trees (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, base INTEGER REFERENCES trees) STRICT;
INSERT INTO trees VALUES(1,'844007a47968d8b8494cd056deb20a2667f8981f29a4237102db2e06bc7a0767',NULL);
INSERT INTO trees VALUES(2,'37c998225edeb56bac86ac9bb5098ac44708fe46a3462501bd8c0a55c81ebff3',NULL);
INSERT INTO trees VALUES(3,'0c02d0cfe16c8a4abd0b3d180bc114d31fee5613f6489ef2ea45a448bd5b83ac',2);
INSERT INTO trees VALUES(4,'fd91d98badf5718343254096e75f4b60c95086f8dd63e81e9dd576e1d6fd88d5',NULL);
INSERT INTO trees VALUES(5,'ff14a81dd3931a9e69300eab38c761a20668a02e8562491220873a6f1f8ee9e1',NULL);
INSERT INTO trees VALUES(6,'bbcb522261f873c1fcaac121cc3c504a76dbd42d810b0199e68a6004a4258de4',NULL);
INSERT INTO trees VALUES(7,'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',NULL);
CREATE TABLE tree_files (
  tree INTEGER NOT NULL REFERENCES trees ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  ignored INTEGER NOT NULL,
  unlike_host INTEGER NOT NULL,
  from_image INTEGER NOT NULL, git_filter TEXT NOT NULL DEFAULT '', is_gone INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (tree, path)
) STRICT, WITHOUT ROWID;
INSERT INTO tree_files VALUES(1,'.sandbox-mcp.json','file',420,169,'2080ad350e33cb3e4bcf24d017bf25a72550ad65f770028cfe32524965ed0677',0,0,0,'',0);
INSERT INTO tree_files VALUES(1,'sums.txt','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'0','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'1','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'10','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'100','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'101','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'102','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'103','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'104','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'105','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'106','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'107','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'108','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'109','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'11','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'110','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'111','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'112','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'113','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'114','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'115','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'116','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'117','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'118','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'119','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'12','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'120','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'121','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'122','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'123','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'124','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'125','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'126','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'127','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'128','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'129','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'13','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'130','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'131','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'132','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'133','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'134','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'135','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'136','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'137','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'138','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'139','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'14','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'140','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'141','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'142','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'143','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'144','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'145','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'146','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'147','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'148','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'149','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'15','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'150','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'151','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'152','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'153','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'154','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'155','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'156','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'157','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'158','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'159','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'16','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'160','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'161','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'162','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'163','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'164','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'165','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'166','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'167','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'168','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'169','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'17','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'170','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'171','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'172','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'173','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'174','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'175','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'176','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'177','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'178','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'179','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'18','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'180','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'181','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'182','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'183','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'184','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'185','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'186','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'187','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'188','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'189','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'19','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'190','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'191','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'192','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'193','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'194','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'195','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'196','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'197','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'198','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'199','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'2','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'20','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'200','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'201','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'202','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'203','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'204','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'205','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'206','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'207','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'208','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'209','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'21','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'210','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'211','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'212','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'213','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'214','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'215','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'216','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'217','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'218','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'219','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'22','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'220','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'221','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'222','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'223','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'224','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'225','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'226','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'227','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'228','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'229','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'23','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'230','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'231','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'232','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'233','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'234','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'235','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'236','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'237','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'238','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'239','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'24','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'240','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'241','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'242','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'243','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'244','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'245','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'246','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'247','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'248','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'249','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'25','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'250','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'251','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'252','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'253','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'254','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'255','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'256','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'257','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'258','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'259','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'26','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'260','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'261','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'262','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'263','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'264','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'265','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'266','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'267','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'268','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'269','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'27','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'270','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'271','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'272','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'273','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'274','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'275','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'276','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'277','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'278','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'279','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'28','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'280','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'281','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'282','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'283','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'284','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'285','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'286','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'287','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'288','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'289','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'29','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'290','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'291','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'292','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'293','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'294','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'295','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'296','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'297','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'298','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'299','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'3','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'30','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'300','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'301','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'302','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'303','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'304','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'305','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'306','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'307','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'308','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'309','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'31','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'310','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'311','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'312','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'313','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'314','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'315','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'316','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'317','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'318','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'319','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'32','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'320','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'321','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'322','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'323','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'324','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'325','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'326','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'327','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'328','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'329','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'33','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'330','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'331','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'332','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'333','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'334','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'335','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'336','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'337','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'338','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'339','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'34','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'340','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'341','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'342','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'343','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'344','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'345','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'346','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'347','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'348','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'349','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'35','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'350','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'351','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'352','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'353','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'354','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'355','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'356','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'357','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'358','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'359','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'36','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'360','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'361','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'362','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'363','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'364','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'365','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'366','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'367','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'368','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'369','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'37','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'370','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'371','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'372','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'373','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'374','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'375','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'376','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'377','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'378','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'379','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'38','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'380','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'381','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'382','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'383','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'384','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'385','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'386','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'387','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'388','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'389','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'39','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'390','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'391','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'392','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'393','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'394','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'395','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'396','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'397','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'398','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'399','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'4','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'40','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'400','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'401','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'402','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'403','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'404','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'405','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'406','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'407','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'408','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'409','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'41','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'410','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'411','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'412','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'413','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'414','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'415','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'416','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'417','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'418','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'419','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'42','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'420','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'421','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'422','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'423','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'424','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'425','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'426','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'427','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'428','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'429','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'43','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'430','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'431','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'432','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'433','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'434','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'435','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'436','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'437','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'438','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'439','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'44','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'440','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'441','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'442','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'443','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'444','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'445','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'446','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'447','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'448','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'449','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'45','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'450','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'451','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'452','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'453','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'454','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'455','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'456','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'457','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'458','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'459','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'46','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'460','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'461','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'462','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'463','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'464','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'465','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'466','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'467','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'468','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'469','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'47','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'470','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'471','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'472','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'473','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'474','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'475','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'476','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'477','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'478','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'479','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'48','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'480','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'481','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'482','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'483','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'484','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'485','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'486','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'487','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'488','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'489','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'49','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'490','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'491','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'492','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'493','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'494','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'495','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'496','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'497','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'498','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'499','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'5','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'50','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'500','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'501','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'502','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'503','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'504','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'505','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'506','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'507','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'508','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'509','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'51','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'510','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'511','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'512','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'513','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'514','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'515','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'516','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'517','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'518','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'519','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'52','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'520','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'521','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'522','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'523','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'524','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'525','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'526','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'527','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'528','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'529','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'53','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'530','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'531','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'532','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'533','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'534','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'535','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'536','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'537','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'538','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'539','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'54','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'540','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'541','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'542','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'543','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'544','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'545','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'546','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'547','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'548','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'549','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'55','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'550','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'551','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'552','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'553','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'554','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'555','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'556','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'557','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'558','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'559','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'56','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'560','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'561','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'562','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'563','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'564','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'565','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'566','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'567','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'568','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'569','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'57','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'570','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'571','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'572','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'573','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'574','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'575','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'576','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'577','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'578','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'579','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'58','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'580','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'581','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'582','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'583','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'584','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'585','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'586','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'587','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'588','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'589','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'59','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'590','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'591','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'592','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'593','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'594','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'595','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'596','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'597','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'598','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'599','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'6','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'60','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'600','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'601','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'602','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'603','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'604','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'605','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'606','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'607','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'608','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'609','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'61','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'610','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'611','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'612','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'613','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'614','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'615','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'616','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'617','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'618','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'619','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'62','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'620','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'621','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'622','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'623','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'624','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'625','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'626','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'627','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'628','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'629','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'63','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'630','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'631','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'632','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'633','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'634','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'635','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'636','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'637','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'638','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'639','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'64','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'640','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'641','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'642','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'643','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'644','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'645','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'646','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'647','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'648','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'649','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'65','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'650','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'651','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'652','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'653','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'654','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'655','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'656','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'657','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'658','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'659','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'66','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'660','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'661','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'662','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'663','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'664','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'665','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'666','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'667','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'668','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'669','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'67','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'670','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'671','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'672','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'673','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'674','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'675','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'676','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'677','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'678','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'679','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'68','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'680','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'681','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'682','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'683','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'684','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'685','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'686','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'687','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'688','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'689','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'69','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'690','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'691','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'692','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'693','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'694','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'695','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'696','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'697','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'698','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'699','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'7','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'70','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'700','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'701','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'702','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'703','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'704','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'705','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'706','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'707','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'708','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'709','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'71','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'710','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'711','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'712','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'713','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'714','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'715','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'716','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'717','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'718','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'719','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'72','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'720','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'721','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'722','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'723','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'724','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'725','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'726','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'727','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'728','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'729','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'73','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'730','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'731','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'732','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'733','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'734','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'735','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'736','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'737','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'738','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'739','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'74','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'740','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'741','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'742','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'743','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'744','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'745','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'746','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'747','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'748','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'749','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'75','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'750','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'751','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'752','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'753','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'754','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'755','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'756','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'757','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'758','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'759','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'76','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'760','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'761','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'762','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'763','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'764','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'765','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'766','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'767','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'768','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'769','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'77','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'770','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'771','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'772','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'773','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'774','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'775','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'776','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'777','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'778','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'779','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'78','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'780','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'781','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'782','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'783','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'784','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'785','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'786','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'787','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'788','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'789','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'79','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'790','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'791','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'792','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'793','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'794','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'795','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'796','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'797','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'798','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'799','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'8','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'80','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'800','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'801','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'802','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'803','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'804','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'805','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'806','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'807','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'808','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'809','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'81','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'810','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'811','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'812','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'813','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'814','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'815','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'816','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'817','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'818','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'819','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'82','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'820','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'821','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'822','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'823','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'824','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'825','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'826','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'827','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'828','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'829','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'83','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'830','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'831','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'832','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'833','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'834','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'835','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'836','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'837','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'838','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'839','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'84','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'840','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'841','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'842','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'843','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'844','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'845','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'846','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'847','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'848','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'849','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'85','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'850','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'851','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'852','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'853','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'854','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'855','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'856','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'857','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'858','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'859','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'86','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'860','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'861','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'862','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'863','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'864','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'865','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'866','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'867','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'868','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'869','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'87','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'870','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'871','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'872','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'873','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'874','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'875','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'876','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'877','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'878','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'879','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'88','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'880','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'881','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'882','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'883','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'884','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'885','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'886','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'887','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'888','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'889','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'89','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'890','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'891','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'892','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'893','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'894','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'895','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'896','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'897','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'898','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'899','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'9','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'90','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'900','file',420,2,'9a271f2a916b0b6ee6cecb2426f0b3206ef074578be55d9bc94f6f3fe3ab86aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'901','file',420,2,'4355a46b19d348dc2f57c046f8ef63d4538ebb936000f3c9ee954a27460dd865',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'902','file',420,2,'53c234e5e8472b6ac51c1ae1cab3fe06fad053beb8ebfd8977b010655bfdd3c3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'903','file',420,2,'1121cfccd5913f0a63fec40a6ffd44ea64f9dc135c66634ba001d10bcf4302a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'904','file',420,2,'7de1555df0c2700329e815b93b32c571c3ea54dc967b89e81ab73b9972b72d1d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'905','file',420,2,'f0b5c2c2211c8d67ed15e75e656c7862d086e9245420892a7de62cd9ec582a06',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'906','file',420,2,'06e9d52c1720fca412803e3b07c4b228ff113e303f4c7ab94665319d832bbfb7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'907','file',420,2,'10159baf262b43a92d95db59dae1f72c645127301661e0a3ce4e38b295a97c58',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'908','file',420,2,'aa67a169b0bba217aa0aa88a65346920c84c42447c36ba5f7ea65f422c1fe5d8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'909','file',420,2,'2e6d31a5983a91251bfae5aefa1c0a19d8ba3cf601d0e8a706b4cfa9661a6b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'91','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'910','file',420,3,'917df3320d778ddbaa5c5c7742bc4046bf803c36ed2b050f30844ed206783469',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'911','file',420,3,'25d4f2a86deb5e2574bb3210b67bb24fcc4afb19f93a7b65a057daa874a9d18e',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'912','file',420,3,'a1fb50e6c86fae1679ef3351296fd6713411a08cf8dd1790a4fd05fae8688164',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'913','file',420,3,'1a252402972f6057fa53cc172b52b9ffca698e18311facd0f3b06ecaaef79e17',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'914','file',420,3,'9a92adbc0cee38ef658c71ce1b1bf8c65668f166bfb213644c895ccb1ad07a25',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'915','file',420,3,'238903180cc104ec2c5d8b3f20c5bc61b389ec0a967df8cc208cdc7cd454174f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'916','file',420,3,'e6c21e8d260fe71882debdb339d2402a2ca7648529bc2303f48649bce0380017',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'917','file',420,3,'54183f4323f377b737433a1e98229ead0fdc686f93bab057ecb612daa94002b5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'918','file',420,3,'7ee29791fc17e986b97128845622b077fb45e349fdb80523fac9dba879b4ad60',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'919','file',420,3,'a9742eb8ee320e006666aef25ae9aeed948247f3125c9cafa7cf97b7e7467dd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'92','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'920','file',420,3,'5378796307535df3ec8d8b15a2e2dc5641419c3d3060cfe32238c0fa973f7aa3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'921','file',420,3,'6e2ae11dad0616f66bbb2b6e6556f580bb987fd911d7132aa6bee2bfc7cc7b52',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'922','file',420,3,'f14b4987904bcb5814e4459a057ed4d20f58a633152288a761214dcd28780b56',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'923','file',420,3,'076320a2a08267b4c026d06573bba408ea68841e73cdc20e62cce59de165ece3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'924','file',420,3,'68ca3fba3b7e864770cb61aeb306d4bd4354b68ab4dd38450860c5d823e42a53',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'925','file',420,3,'64aeb9975f234becd55bb4635e6e2f2da7a6b7bf0a896f0c07763bdfbfb31420',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'926','file',420,3,'20d2add851bf39edcc6b5e830930f962db7e19dffa2cab8610eed551eda6c302',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'927','file',420,3,'932ab0a0e4191d32c0af7b3f565b7b180dbe9869378abc5816f9add54b806e7f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'928','file',420,3,'9961d158a7e0e2f990765971a9e490af826c0743b7d603020f34cc8944319fcb',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'929','file',420,3,'3840bc236ee03aacbb1ef7d5108ddfa347c59f10b68d4174affbb53140f31273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'93','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'930','file',420,3,'f4ccd05b3271c386ee55d9876c7450012a3b361e5065c09dc22075e38b3cc35c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'931','file',420,3,'32c2643e0dc65524c9f1f6f9f00937322fd68d59986bc381d9ff2285d23e353d',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'932','file',420,3,'2115cdb6bfcfb008eb2bab2bb79347cb064a48e4e7c4115ccbe4469c787bb6c4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'933','file',420,3,'19b8d5c59e421f037fe563007c7254eb8d98bc221b278c3db3e5fdbbfd52e273',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'934','file',420,3,'ea243e5457028e97f9bc93b37a72f8e80ea61ae081911bb037765590ee6aa435',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'935','file',420,3,'90d7ec0f0acef104d8b6252794295f661a0149634868d02a1ae0c358099638f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'936','file',420,3,'a4b2c5db15348c29451e18b8307e5ef81625ea638e807935f39ceaa8d9ac7758',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'937','file',420,3,'b58a3da5fde2680191877ec88a1aa7d06927cc3b30cdf0d0db8c39b488891576',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'938','file',420,3,'a2c6c14110a317833ac8f2fbae7080ee844af7469b2aa702876548dcf4c58077',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'939','file',420,3,'eedb85ab90d324a555a45560d75c88cecf23721990c3b6353697d707e6465c74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'94','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'940','file',420,3,'673650f936cb3b0a2f93ce09d81be10748b1b203c19e8176b4eefc1964a0cf3a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'941','file',420,3,'040316eca5e77dbb2212c1efe8b81cb23bc67ce0ac8cb5c9d902d98bd45ddfa1',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'942','file',420,3,'084c799cd551dd1d8d5c5f9a5d593b2e931f5e36122ee5c793c1d08a19839cc0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'943','file',420,3,'0e55092af0746630c98d1b2e0d960617c33f8ea7b55739fd18cb7cd5342a28ca',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'944','file',420,3,'b1ce0aa6fdf3cf349d773243dab9fbbe09d30619f38b0c1e8977e28c4f0bc495',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'945','file',420,3,'420002158111bff8adb3347d84029e480f45e60e1869b454b6adac3345f9f7d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'946','file',420,3,'a5331f18877e9e1543361e44b4cb0a1f5f0ed5f8297d850bf1fcc68bd7a3ab5f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'947','file',420,3,'e3667f7d8c030260bf49046f955ec9bebdb9a4cb8a66b812fd498ded5431a821',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'948','file',420,3,'654ee9da442fa353f59f11beb688fc7f76c8de62a6c18b2a181fdde2a27cc3ef',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'949','file',420,3,'6169555d9248be7e184f52250129b0d66c9932af74f4ac7bc716c20013fca362',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'95','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'950','file',420,3,'7ea9844ae84eccbf55e8330640865e36c43521e45a1baec24233327aab7e6595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'951','file',420,3,'9e62e6489fcc4bc58be7cb23e74d25cbfcc3732c1f70e8c37f12a756d1db9381',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'952','file',420,3,'6f3e559bbd93fa2f9b25cbd9b5f348a4b20c902d8e6498de5c28d73df8e2f571',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'953','file',420,3,'877a8799041017f1719854e4e295c6dca56cd1cf1b1914d1bfed9281f7fc2686',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'954','file',420,3,'64459cd36006fa4bb2f5314f2a1ad69c8cbbb95f319c5459b32a9cdc870b54aa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'955','file',420,3,'4c82a221b575ce7fe118b2e8cdf0764bf4ef570a3017e80b6d3438af9095f376',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'956','file',420,3,'2a57042a43991d2ca310938e6802d7283954e38c825a548c4bee89c45238b43b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'957','file',420,3,'1326faec3eb42dc72ddffe46daf3940b932f48b9799f6cbf28e80504e7b34958',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'958','file',420,3,'1a62e878f334291869f88f4b71f8c157ee774b6bdb11d2ca86cccf2b48cef87b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'959','file',420,3,'be4ba010e48e7d5c7c60457e7f40538407a26f4ead94b392beff67a3a5546b8a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'96','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'960','file',420,3,'95cf32708a31caa478a0e9141103ac567d85e5186e697e7e0c81f75589999e31',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'961','file',420,3,'2a62cf402cd3396aa00f55f892f4545f308f74d01c8caa0f2837b1982f821595',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'962','file',420,3,'606b7d0891b4db74edb21c241c302f298bf6ca4a6158deca6b58c15c950ab5f2',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'963','file',420,3,'eecd262c3ecab667b61ebb70835f3b181a1d1530d3ebc0ef99a3a8dc3d5b193f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'964','file',420,3,'913f5d1da2feaf4deeccc9e55cbb350a20f12b3f507e87be85dbb77fdd3cb9bc',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'965','file',420,3,'979b894f2d91bf199766571d58024f020d1a44a417da5f48e1fa1cdf554a14f5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'966','file',420,3,'8e37bed9dff3949ffd23ae638260dff869f5cc26e551f2a9e5e289a8888949fa',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'967','file',420,3,'7f3d905fd916ac40ded4007bbe76e90633bb99a856b7bf512eaf5ae1e91f6ca7',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'968','file',420,3,'89e56b272669de11431602f3c77e560ecf6c61512fa8db5ac0006606e88d5282',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'969','file',420,3,'b35e87b5838011a3637be660e4238af9a55e4edc74404c990f7a558e7f416658',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'97','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'970','file',420,3,'6442bc26a7c562f5afe6467dab36365c709909f6a81afcecfc0c25cff0f1bab0',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'971','file',420,3,'826b6832e45ba17d625debc95ae8554e148550b00c05b47fa8f7be1c555bc83c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'972','file',420,3,'bd5fa6e75f0ddfcd9ff32e0a2297554cd81188f177f14d7ce416310efa0b5c77',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'973','file',420,3,'c6ebc76be5dc1f8b433f8d6fd9bd85cd9325086038442db8614bb799fec6fd85',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'974','file',420,3,'93a73825c1b761d11bf2b3f4dff760d07888d3fde05dcf55f1da84aa6041a5a8',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'975','file',420,3,'84b9bb077be0d8a29d0d01ef350d718b77c2ec5f40c3ab90502b1b4b5016c550',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'976','file',420,3,'461144ccfd56ee3cf0f9a9d80e520c5b872166b23092d5fd838ecbdb46d64dab',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'977','file',420,3,'94d5a38598be77593d4781b8fbd74cb4e2cd05bb006b1b531988ab2db90de9c9',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'978','file',420,3,'b03c70ff0d641a363f1a021413a098dce02e4c68b75f3a47aa10044f42ee1784',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'979','file',420,3,'5ced0deaf966775a8b592f6bd95a33a67053b242a7c13654896cd9f2d36a0e37',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'98','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'980','file',420,3,'95aebc97bc646c67fdcd923a5965b001f3c8a5c4d3a77075112e12a3a311d760',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'981','file',420,3,'ce516e29a2ccfe4bab40e4e6adab7661cd695680482c00b1faa738fc0df62698',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'982','file',420,3,'6950980e3aca96f4dc400eb2e47cc5c343e0d3f483a4e70adcae1d7e6bb22d9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'983','file',420,3,'f1769867b0abc7068f5cb7dd41574a420b3cfa4553856f459857ff8e5a525b13',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'984','file',420,3,'4b9258d432ecb4511cfe5471a58f3feea9e8aa513e1d32294894693827d3b0d4',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'985','file',420,3,'ff393127b5a059b172af9b9eed820368071cf24d46df1b8326623c8e79178379',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'986','file',420,3,'816c83d0ac08a94e91547a30df27dbbe88c7643cfa3c99d33120fd361173759a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'987','file',420,3,'fe028cccfcfd1aadf0cae5cdadc9fdb1e93988c41b242b575cb45a3dd4b0c24c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'988','file',420,3,'94357f63ecbc9f2a794d70f4d95b4a0db358191b6ae02fe472d240e367467503',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'989','file',420,3,'69a9cd8a9e12b122cdf59392131bf6c83e7360c2f745921e76f48a16f1cc541a',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'99','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'990','file',420,3,'4393447bd3c1d55ea7f97417ecb1b36a691ccaacaaf2ebd21c59a5acf825fb7b',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'991','file',420,3,'0433e993a3dbc505d6e5cad972a1df0ab189cfe7ceece5e94fd47ca9a074370f',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'992','file',420,3,'13c1dc569ae4a0d7f90d8f83d22fc9c8fa526e133f8fea0f9526c8533c4d8da3',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'993','file',420,3,'d6ba4fb19951b0a0175af857ec4891947aaf65d7de043c48a38b2daf2df0a329',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'994','file',420,3,'6fc16b03d8c15b9885876848a301a01816cccaf7b48e74f2b51db99c007a3bd5',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'995','file',420,3,'d867d3f88fa20d7cb936ecd93651adeedf473a6177218cd0987f462ff5511cb6',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'996','file',420,3,'d93844f8f37e55564be3f194656bf33b5d0fb5e589a0fe17eb7c2d4e8593ec9c',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'997','file',420,3,'969eeff1eaac226a228cc61503effa46ea87d872ef3174365befc7c36ffa3c48',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'998','file',420,3,'4960a9ce196ee53a9ae6f2b038ebf5bb7949312406eabe79835e766b4a3d0d88',0,0,0,'',0);
INSERT INTO tree_files VALUES(2,'999','file',420,3,'7e332bcee418f7d700927c946d36341f0651d6d90997b58d3d5441dec96b2e74',0,0,0,'',0);
INSERT INTO tree_files VALUES(3,'0','file',420,8,'6b28b11ae6e6b18c2a6647eb2ad478b67c24d78f6bbe46a629a4320d25563bfb',0,0,0,'',0);
INSERT INTO tree_files VALUES(4,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0,'',0);
INSERT INTO tree_files VALUES(4,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0,'',0);
INSERT INTO tree_files VALUES(4,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(4,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2',0,0,0,'',0);
INSERT INTO tree_files VALUES(4,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'cart.txt','file',420,14,'b6285c57e8797db5d4c51c80d6f11938afda9b11c6a003549709189e9b4b92a2',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'later.txt','file',420,14,'32004ac815aef63f2c80e94134b683ba9d8b98275959383b29bfb42473004945',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'logo.bin','file',420,2,'b413f47d13ee2fe6c845b2ee141af81de858df4ec549a58b7970bb96645bc8d2',0,0,0,'',0);
INSERT INTO tree_files VALUES(5,'old.txt','file',420,5,'11144116ee257e2fcd26665d2978f89da67fd20c73291cd1ce5e7c9fb31896a1',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'.gitignore','file',420,4,'54034ac5c6e9ea95734ec2b729fd6d62abf64af34a9f9ce5d466cb788191a73d',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'alias','link',511,8,'704b1e36b4c0fae2ad73b1b159ec3e40930a719bb97ba0b47858ddfa3f47ad7a',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'later.txt','file',420,14,'32004ac815aef63f2c80e94134b683ba9d8b98275959383b29bfb42473004945',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'new','folder',493,0,'',0,0,0,'',0);
INSERT INTO tree_files VALUES(6,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',0,0,0,'',0);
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
, repositories TEXT NOT NULL DEFAULT '[]', absent_tracked TEXT NOT NULL DEFAULT '[]', takes_fixtures INTEGER NOT NULL DEFAULT 0, takes_certificates INTEGER NOT NULL DEFAULT 0, chosen_at_ns INTEGER NOT NULL DEFAULT 0, excluded_caches INTEGER NOT NULL DEFAULT 0, history TEXT NOT NULL DEFAULT '{}', ignores_case INTEGER NOT NULL DEFAULT 0, composes_accents INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO baselines VALUES(1,'exp_65be6dd2926e',1,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073854565002763,'[]','[""]','[]',1,1,1799073853954000000,0,'{"HEAD":{"digest":"28d25bf82af4c0e2b72f50959b2beb859e3e60b9630a5e8c603dad4ddb2b6e80","size":21},"config":{"digest":"5896edaf7434e2be3cc8f30f0deabf701d23106856a44b47381416d58c78eddc","size":249},"host-tips":{"digest":"4bb693f3d09afb794083859e04fa3c16c33b6ab6baefb0d0403fecc927118317","size":41},"index":{"digest":"a4140879286efe7569e61b98c9fa5cd0daa6a3caad3871bb8244791baca99f03","size":184},"index-date":{"digest":"9cbc26aa99f77cf71602cb9e3aa9ae495dfcc6964def70348223b4a5953f6590","size":19},"info/exclude":{"digest":"33ae26d43d584bbb97d33b18cb5e2f56b431c00cd98aeade88e39936a35c6611","size":61},"info/outer-attributes":{"digest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","size":0},"objects/pack/pack-1b9976f2e3418c505cb80b1c607d1e816ef7e0fc.idx":{"digest":"98f98424c97a8e02c534d01f39ccd7126eda2d04b32ef31137ba9607e36c6d40","size":1184},"objects/pack/pack-1b9976f2e3418c505cb80b1c607d1e816ef7e0fc.keep":{"digest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","size":0},"objects/pack/pack-1b9976f2e3418c505cb80b1c607d1e816ef7e0fc.pack":{"digest":"6f303a896263c6694e0d84195ba92c641d175e29589eeacf3c6ceeae874bde9a","size":389},"packed-refs":{"digest":"c7997515a59a8874ce68cc6141ab619543d8ad6583db1c84e34b4151b76f7a28","size":57}}',0,0);
INSERT INTO baselines VALUES(2,'exp_1c99863ff53d',2,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',0,'[]','[]','[]',1,1,1799073855245000000,0,'{}',0,0);
INSERT INTO baselines VALUES(3,'exp_8e187d24205e',3,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073855948366507,'[]','[]','[]',1,1,1799073855618000000,0,'{}',0,0);
INSERT INTO baselines VALUES(4,'exp_3608b13e8af8',4,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',0,'[]','[]','[]',1,1,1799073856382000000,0,'{}',0,0);
INSERT INTO baselines VALUES(5,'exp_3608b13e8af8',5,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073856704366469,'["out/"]','[]','[]',1,1,1799073856382000000,0,'{}',0,0);
INSERT INTO baselines VALUES(6,'exp_242b6e7f63ea',5,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073857584366424,'["out/"]','[]','[]',1,1,1799073856382000000,0,'{}',0,0);
INSERT INTO baselines VALUES(7,'exp_da1ea901483a',4,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',0,'[]','[]','[]',1,1,1799073856382000000,0,'{}',0,0);
INSERT INTO baselines VALUES(8,'exp_da1ea901483a',5,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073858400366383,'["out/"]','[]','[]',1,1,1799073856382000000,0,'{}',0,0);
INSERT INTO baselines VALUES(9,'exp_7182f644f97d',6,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',1799073859204366342,'[]','[]','[]',1,1,1799073858983000000,0,'{}',0,0);
INSERT INTO baselines VALUES(10,'exp_9314c377619d',7,'','[]','[]','[]','["node_modules","venv","target","dist","build","vendor","*.log"]',0,'[]','[]','[]',1,1,1799073859220000000,0,'{}',0,0);
CREATE TABLE baseline_ignore_files (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  position INTEGER NOT NULL,
  folder TEXT NOT NULL,
  text BLOB NOT NULL,
  PRIMARY KEY (baseline, position)
) STRICT;
INSERT INTO baseline_ignore_files VALUES(4,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(5,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(6,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(7,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(8,0,'',X'6f75740a');
INSERT INTO baseline_ignore_files VALUES(9,0,'',X'6f75740a');
CREATE TABLE baseline_stamps (
  baseline INTEGER PRIMARY KEY REFERENCES baselines ON DELETE CASCADE,
  stamps BLOB NOT NULL
) STRICT;
INSERT INTO baseline_stamps VALUES(9,X'bb8b846409f5115e63ca8eaf707058b3df1b2238e64073c4d90d6ffb654d917e6b1d94d50cc31656d353666dc401415ebf5dbedcc073cf43');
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
INSERT INTO patch_files VALUES(1,'note','file',420,6,'56f6e6304d02d413bb7d5d463ac5cdc58551266dc7269b467fc385815f39b913',-9116460041966360965,1,0,0);
INSERT INTO patch_files VALUES(1,'sums.txt','file',420,4,'a6e2b7a040683432de03a18fd8a1939a2fdf82585b364bfc874bdd4095c4cae1',2360840612734248217,1,0,0);
INSERT INTO patch_files VALUES(3,'0',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'1',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'2',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'3',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'4',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'5',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'6',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'7',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'8',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'9',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(3,'digest','file',420,68,'ec96bb183872a1d0cbb7d4dacd28f71ccec4bab8bca288d938bb4721acd96cb7',-1536571726920984823,1,0,0);
INSERT INTO patch_files VALUES(5,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',-2456849491547020959,1,1,0);
INSERT INTO patch_files VALUES(5,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',-4423147339063333139,0,0,1);
INSERT INTO patch_files VALUES(5,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',-5701901331652793345,1,0,0);
INSERT INTO patch_files VALUES(5,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(6,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',4022722763784659753,2,1,0);
INSERT INTO patch_files VALUES(6,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',704349254140492893,0,0,1);
INSERT INTO patch_files VALUES(6,'name.txt','file',420,5,'0f94d09be3a83267368f2c71408d7e0342f6c7be219409d1f729c405af82b733',-2480259426771843581,1,0,0);
INSERT INTO patch_files VALUES(6,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',7987045713037508071,1,0,0);
INSERT INTO patch_files VALUES(6,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(8,'cart.txt','file',420,17,'3f09b7ccb7751151a3329fcc822f112c828c731c3ac334797e0bbaab26122ea4',-4590070866098499181,2,1,0);
INSERT INTO patch_files VALUES(8,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',-8429860572785138109,0,0,1);
INSERT INTO patch_files VALUES(8,'name.txt','file',420,5,'0f94d09be3a83267368f2c71408d7e0342f6c7be219409d1f729c405af82b733',-228446884998030903,1,0,0);
INSERT INTO patch_files VALUES(8,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',2977744607427935823,1,0,0);
INSERT INTO patch_files VALUES(8,'old.txt',NULL,0,0,'',0,0,1,0);
INSERT INTO patch_files VALUES(9,'notes.txt','file',420,8,'cfc86eaf94ae7ae0c50f134845181941b9500a6d1dc7f8cd1e93871f458d077e',6394344412750651039,1,0,0);
CREATE TABLE merge_bases (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL, applied_by TEXT,
  PRIMARY KEY (baseline, path)
) STRICT, WITHOUT ROWID;
INSERT INTO merge_bases VALUES(5,'cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2',NULL);
INSERT INTO merge_bases VALUES(5,'logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8',NULL);
INSERT INTO merge_bases VALUES(5,'new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab',NULL);
INSERT INTO merge_bases VALUES(5,'old.txt',NULL,0,0,'',NULL);
CREATE TABLE applies (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  state TEXT NOT NULL,
  undoes TEXT,
  is_synced INTEGER NOT NULL DEFAULT 0,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO applies VALUES(1,'5d2880d91135','exp_3608b13e8af8','applied',NULL,0,1577889858547);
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
INSERT INTO hosts VALUES('exp_7182f644f97d','refused.invalid',80,0,1,0,'it is not in allowed_hosts',1577889859209);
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
, environment_key TEXT, read_paths BLOB, kept_running TEXT NOT NULL DEFAULT '[]', has_image INTEGER NOT NULL DEFAULT 1, stands_on TEXT) STRICT;
INSERT INTO snapshots VALUES(1,'snap_2594a090e80b',NULL,'exp_65be6dd2926e',2,0,1,0,1577889854048,1577889854048,1850324,NULL,'[]',X'0101','5efe9467876815e521d15ab8f685cab07113ed075c1de24c09ebeb49ef00cf93',X'01000000090000002e6769742f48454144','[]',1,NULL);
INSERT INTO snapshots VALUES(2,'snap_de8c94c7831e','deps','exp_3608b13e8af8',8,4,5,0,1577889856722,1577889856722,1503753,NULL,'[]',X'010100010000',NULL,NULL,'[]',1,NULL);
INSERT INTO snapshots VALUES(4,'snap_559bdf72d698','applied','exp_3608b13e8af8',8,4,5,0,1577889858565,1577889858565,1503753,NULL,'[]',X'010100010000',NULL,NULL,'[]',1,NULL);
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
INSERT INTO replay_steps VALUES('exp_da1ea901483a',0,'setup',6,'mkdir out',0,'job_eaff52ff3c42',0,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',1,'write',1,'new/file.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',2,'write',2,'out/ignored.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',3,'edit',3,'cart.txt',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',4,'command',7,'rm old.txt; printf ''\0\377'' >logo.bin; chmod +x new/file.txt; echo out; echo err >&2; exit 3',3,'job_6ebf3a34066d',3,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',5,'test',8,'echo ''FAILED t.py::test_it - wrong''; echo ''1 failed, 2 passed in 0.1s''; exit 1',1,'job_9d791ae90baf',1,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',6,'sync',4,'files from the host: 1',NULL,NULL,NULL,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',7,'command',9,'echo more >>cart.txt',0,'job_368220ac42d7',0,1,NULL);
INSERT INTO replay_steps VALUES('exp_da1ea901483a',8,'interactive',10,'printf "Name? "; read name; echo $name >name.txt',0,'job_5af6edb7dfbe',0,1,NULL);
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
INSERT INTO runs VALUES(1,'9187db28-0305-4f85-a658-1d644817b9c8','demo','b78b8ccd66ee',0,1577889859219,'failed',1577889859439,1577889859448,'exp_9314c377619d','b8c73ca03990e02db06bfe1a8d0c33b3ecf107f3ad3ad96788b4529a8ca0e6d0','mcp-sbx-demo-2a97516c','runs/demo/9187db28-0305-4f85-a658-1d644817b9c8',NULL,'command 1 failed with exit 2');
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
INSERT INTO run_commands VALUES(1,0,'completed',0,1577889859440,1577889859444,0,0,'job_029f69b33c8c',NULL,'/workspace','[]','echo kept | tee /artifacts/file.txt','[]');
INSERT INTO run_commands VALUES(1,1,'failed',2,1577889859444,1577889859446,0,0,'job_0470be906e35',NULL,'/workspace','[]','exit 2','[]');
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
INSERT INTO run_artifacts VALUES(1,'file.txt',5,'78051faade059d70866df6a3fb83ef348721fd74a87e93ef95c493f87d0d236b',1424082033136241759);
CREATE TABLE side_files (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT NOT NULL,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  stamp INTEGER NOT NULL,
  excluded_root TEXT NOT NULL,
  is_owed INTEGER NOT NULL,
  PRIMARY KEY (baseline, path)
) STRICT, WITHOUT ROWID;
INSERT INTO side_files VALUES(5,'out/ignored.txt','file',420,12,'5efdbe7f4274c11ec6a0a749b9de635d65ca8f84094cf418e316d34168d448f8',8623804120015246079,'out',0);
INSERT INTO side_files VALUES(6,'out/ignored.txt','file',420,12,'5efdbe7f4274c11ec6a0a749b9de635d65ca8f84094cf418e316d34168d448f8',-7600305929470283447,'out',0);
INSERT INTO side_files VALUES(8,'out/ignored.txt','file',420,12,'5efdbe7f4274c11ec6a0a749b9de635d65ca8f84094cf418e316d34168d448f8',-8617760590829862891,'out',0);
CREATE TABLE snapshot_merge_bases (
  snapshot TEXT NOT NULL REFERENCES snapshots (id) ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  applied_by TEXT NOT NULL,
  PRIMARY KEY (snapshot, path)
) STRICT, WITHOUT ROWID;
INSERT INTO snapshot_merge_bases VALUES('snap_559bdf72d698','cart.txt','file',420,12,'bc85caa9b61bcf3a54ccfc800e2b0eda6c11fa5df4e0481c896d31cda2462eb2','exp_3608b13e8af8');
INSERT INTO snapshot_merge_bases VALUES('snap_559bdf72d698','logo.bin','file',420,2,'06eb7d6a69ee19e5fbdf749018d3d2abfa04bcbd1365db312eb86dc7169389b8','exp_3608b13e8af8');
INSERT INTO snapshot_merge_bases VALUES('snap_559bdf72d698','new/file.txt','file',493,8,'d9ed84a15ec3aa6e344981cb5b92da385361d08a8b6e579c73ce716e55cdecab','exp_3608b13e8af8');
INSERT INTO snapshot_merge_bases VALUES('snap_559bdf72d698','old.txt',NULL,0,0,'','exp_3608b13e8af8');
CREATE TABLE learned_registries (
  key TEXT NOT NULL,
  host TEXT NOT NULL,
  learned_at INTEGER NOT NULL,
  PRIMARY KEY (key, host)
) STRICT, WITHOUT ROWID;
CREATE TABLE history_caches (key TEXT PRIMARY KEY, files TEXT NOT NULL, used_at INTEGER NOT NULL) STRICT;
INSERT INTO history_caches VALUES('81122ef56d74507c56a0f7343cba86138d9c75737447f4a7d8a640b903695abd','{"0/packs/objects/pack/pack-1b9976f2e3418c505cb80b1c607d1e816ef7e0fc.idx":{"digest":"98f98424c97a8e02c534d01f39ccd7126eda2d04b32ef31137ba9607e36c6d40","size":1184},"0/packs/objects/pack/pack-1b9976f2e3418c505cb80b1c607d1e816ef7e0fc.pack":{"digest":"6f303a896263c6694e0d84195ba92c641d175e29589eeacf3c6ceeae874bde9a","size":389},"0/tips":{"digest":"d0c8f911f0c1415f507fe32ca759302fcd3563f71aee139bbee924ad371d507c","size":82},"0/views":{"digest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","size":0},"index-key":{"digest":"d5187da5f90f1b002b9a1b39b33a9986832112ce28e2d4610e42546bd64064cc","size":64},"index/index":{"digest":"a4140879286efe7569e61b98c9fa5cd0daa6a3caad3871bb8244791baca99f03","size":184},"index/index-date":{"digest":"9cbc26aa99f77cf71602cb9e3aa9ae495dfcc6964def70348223b4a5953f6590","size":19},"secret-contents":{"digest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","size":0},"shown-secrets":{"digest":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","size":0}}',1577889853998);
CREATE TABLE branch_moves (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  name TEXT NOT NULL,
  from_id TEXT NOT NULL,
  to_id TEXT NOT NULL,
  commits TEXT NOT NULL,
  sandbox_head TEXT NOT NULL,
  last_edit_ns INTEGER NOT NULL,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO branch_moves VALUES(1,'exp_65be6dd2926e','fix','','3b522fe30f661fed6a4aa1c05bb3110f6125f009','["341f2a8e61f1be9720e95797427b64fbedfc0bc6","3b522fe30f661fed6a4aa1c05bb3110f6125f009"]','341f2a8e61f1be9720e95797427b64fbedfc0bc6',1799073854565002763,1577889854917);
CREATE TABLE job_inputs (
  number INTEGER PRIMARY KEY,
  job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  text BLOB NOT NULL,
  is_end INTEGER NOT NULL,
  signal TEXT NOT NULL,
  at INTEGER NOT NULL
) STRICT;
INSERT INTO job_inputs VALUES(1,'job_dbbbb8e91740',X'73686f700a',0,'',1577889857585);
INSERT INTO job_inputs VALUES(2,'job_5af6edb7dfbe',X'73686f700a',0,'',1577889858404);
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
CREATE INDEX trees_by_base ON trees (base) WHERE base NOT NULL;
CREATE VIEW baseline_files AS
  SELECT baselines.number AS baseline, files.* FROM baselines
  JOIN trees ON trees.number = baselines.tree JOIN tree_files AS files ON files.tree IN (trees.number, trees.base)
  WHERE NOT files.is_gone AND (files.tree = trees.number OR
    NOT EXISTS (SELECT 1 FROM tree_files AS own WHERE own.tree = trees.number AND own.path = files.path));
CREATE INDEX unfinished_destroys ON experiments (id) WHERE destroy_step NOT NULL;
CREATE INDEX branch_moves_by_experiment ON branch_moves (experiment_id);
CREATE INDEX job_inputs_by_job ON job_inputs (job_id);
COMMIT;
