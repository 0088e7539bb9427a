#pragma once

#include <array>

namespace sandbox::store {

/// Migration N takes `user_version` from N - 1 to N. Append only: released ones never change.
/// Times are milliseconds since 1970, lists are JSON, and a digest names a stored content. Enums
/// are stored by their `names_of`, and a relative path on the host starts at the state directory.
inline constexpr std::array kMigrations{R"sql(
CREATE TABLE instance (id TEXT NOT NULL) STRICT;
INSERT INTO instance VALUES (lower(hex(randomblob(8))));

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
CREATE INDEX experiments_by_snapshot ON experiments (snapshot_id) WHERE snapshot_id IS NOT NULL;
CREATE INDEX experiments_by_status ON experiments (status);
CREATE INDEX experiments_by_identifier ON experiments (identifier) WHERE identifier IS NOT NULL;
CREATE UNIQUE INDEX named_sandboxes ON experiments (identifier)
  WHERE identifier IS NOT NULL AND (status = 'CREATING' OR (status != 'DESTROYED' AND container_id IS NOT NULL));

CREATE TABLE transitions (
  number INTEGER PRIMARY KEY,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  from_status TEXT,
  to_status TEXT NOT NULL,
  reason TEXT,
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX transitions_by_experiment ON transitions (experiment_id);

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
CREATE INDEX jobs_by_experiment ON jobs (experiment_id);
CREATE INDEX unfinished_jobs ON jobs (experiment_id) WHERE status IN ('PENDING', 'RUNNING');

-- What changed an experiment's files other than a command: a write, an edit or a sync.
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
CREATE INDEX file_writes_by_experiment ON file_writes (experiment_id);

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

-- Experiments that start from the same files share one tree. Its digest is of its rows.
CREATE TABLE trees (number INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE) STRICT;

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

-- Each sync adds one. An experiment's newest counts, and the others are kept for a replay.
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
CREATE INDEX baselines_by_experiment ON baselines (experiment_id);
CREATE INDEX baselines_by_tree ON baselines (tree);

CREATE TABLE baseline_ignore_files (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  position INTEGER NOT NULL,
  folder TEXT NOT NULL,
  text BLOB NOT NULL,
  PRIMARY KEY (baseline, position)
) STRICT;

-- How the tree's files look in a live sandbox: eight little-endian bytes each, in the order of their paths.
CREATE TABLE baseline_stamps (
  baseline INTEGER PRIMARY KEY REFERENCES baselines ON DELETE CASCADE,
  stamps BLOB NOT NULL
) STRICT;

-- The patch: each path that differed from the baseline at the last look, which a destroy makes final.
-- A deleted path has no kind.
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

-- Where an apply has moved the point from which a path's next merge starts. No kind: it was deleted.
CREATE TABLE merge_bases (
  baseline INTEGER NOT NULL REFERENCES baselines ON DELETE CASCADE,
  path TEXT NOT NULL,
  kind TEXT,
  permissions INTEGER NOT NULL,
  size INTEGER NOT NULL,
  digest TEXT NOT NULL,
  PRIMARY KEY (baseline, path)
) STRICT, WITHOUT ROWID;

-- The applies that stand, and any apply or undo that is under way. core/model/apply_record.hpp has the states.
CREATE TABLE applies (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  experiment_id TEXT NOT NULL REFERENCES experiments (id) ON DELETE CASCADE,
  state TEXT NOT NULL,
  undoes TEXT,
  is_synced INTEGER NOT NULL DEFAULT 0,
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX applies_by_experiment ON applies (experiment_id);
CREATE INDEX unsettled_applies ON applies (state) WHERE state != 'applied';

-- In order, what an apply does to the host, and how it moves the merge bases.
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

-- What a sandbox in allowlist mode asked its proxy for.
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

-- A row is stored before its image is made, and an image with no row is an orphan.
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
CREATE INDEX unfinished_runs ON runs (identifier) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (ended_at);
CREATE INDEX runs_by_identifier ON runs (identifier, ended_at);
CREATE INDEX runs_by_experiment ON runs (experiment_id);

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

-- A command's output is the chunks of its events.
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

CREATE TABLE run_artifacts (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  path TEXT NOT NULL,
  size INTEGER NOT NULL,
  sha256 TEXT NOT NULL,
  stamp INTEGER NOT NULL,
  PRIMARY KEY (run, path)
) STRICT, WITHOUT ROWID;
)sql",
                                        R"sql(
-- Timeouts.
-- Format 1 did not record this, so any but the built-in default counts as chosen.
ALTER TABLE experiments ADD COLUMN has_chosen_timeout INTEGER NOT NULL DEFAULT 0;
UPDATE experiments SET has_chosen_timeout = 1 WHERE timeout_seconds != 120;

-- Files and changes.
ALTER TABLE experiments ADD COLUMN root_notice TEXT;
ALTER TABLE baselines ADD COLUMN repositories TEXT NOT NULL DEFAULT '[]';
ALTER TABLE baselines ADD COLUMN absent_tracked TEXT NOT NULL DEFAULT '[]';
ALTER TABLE baselines ADD COLUMN takes_fixtures INTEGER NOT NULL DEFAULT 0;
ALTER TABLE baselines ADD COLUMN takes_certificates INTEGER NOT NULL DEFAULT 0;
ALTER TABLE baselines ADD COLUMN chosen_at_ns INTEGER NOT NULL DEFAULT 0;
-- How many of excluded_paths, at its end, are caches.
ALTER TABLE baselines ADD COLUMN excluded_caches INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tree_files ADD COLUMN git_filter TEXT NOT NULL DEFAULT '';

-- A tree with a base has rows only for the paths in which it differs from that one, which has no base itself.
ALTER TABLE trees ADD COLUMN base INTEGER REFERENCES trees;
ALTER TABLE tree_files ADD COLUMN is_gone INTEGER NOT NULL DEFAULT 0;
CREATE INDEX trees_by_base ON trees (base) WHERE base NOT NULL;
CREATE VIEW baseline_files AS
  SELECT baselines.number AS baseline, files.* FROM baselines
  JOIN trees ON trees.number = baselines.tree JOIN tree_files AS files ON files.tree IN (trees.number, trees.base)
  WHERE NOT files.is_gone AND (files.tree = trees.number OR
    NOT EXISTS (SELECT 1 FROM tree_files AS own WHERE own.tree = trees.number AND own.path = files.path));

-- The files of the last look that are no changes, but that an apply can name.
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

-- For a base that a copy inherited: the experiment whose apply made it, and whose undo takes it back.
ALTER TABLE merge_bases ADD COLUMN applied_by TEXT;

-- An experiment's merge bases when the snapshot was taken.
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

-- Projects' environments.
ALTER TABLE experiments ADD COLUMN environment TEXT NOT NULL DEFAULT '{}';
ALTER TABLE snapshots ADD COLUMN environment_key TEXT;
-- The project's files that the free-form steps of its build read.
ALTER TABLE snapshots ADD COLUMN read_paths BLOB;

-- Networks.
ALTER TABLE experiments ADD COLUMN network_changes INTEGER NOT NULL DEFAULT 0;
-- While its environment is built: what it may download, and whether the hosts that answer are learned.
ALTER TABLE experiments ADD COLUMN build_access TEXT;
ALTER TABLE experiments ADD COLUMN learns_registries INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN has_private_files INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN learned_key TEXT;
-- In PEM. Only this experiment's sandbox trusts it.
ALTER TABLE experiments ADD COLUMN authority_certificate TEXT NOT NULL DEFAULT '';
ALTER TABLE experiments ADD COLUMN authority_key TEXT NOT NULL DEFAULT '';
CREATE TABLE learned_registries (
  key TEXT NOT NULL,
  host TEXT NOT NULL,
  learned_at INTEGER NOT NULL,
  PRIMARY KEY (key, host)
) STRICT, WITHOUT ROWID;

-- Lifetime.
-- When the look that saved the changes began, and the numbers of the last job and write that it covers.
ALTER TABLE experiments ADD COLUMN saved_at INTEGER;
ALTER TABLE experiments ADD COLUMN saved_job INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN saved_write INTEGER NOT NULL DEFAULT 0;
-- Format 1 has only the time of the last edit that a look saw. That look came after each step that had begun by
-- then, give or take a tick of the clock that dates files.
UPDATE experiments SET
  saved_job = ifnull((SELECT max(number) FROM jobs WHERE experiment_id = experiments.id AND started_at <= look.at), 0),
  saved_write = ifnull((SELECT max(number) FROM file_writes WHERE experiment_id = experiments.id AND at <= look.at), 0)
FROM (SELECT experiment_id, max(last_edit_ns) / 1000000 + 4 AS at FROM baselines GROUP BY experiment_id) AS look
WHERE look.experiment_id = experiments.id AND experiments.status != 'DESTROYED';
-- Set once the container is known to be gone, and what it left has been saved.
ALTER TABLE experiments ADD COLUMN loss_note TEXT;
ALTER TABLE experiments ADD COLUMN lacks_work INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN destroy_step TEXT;
CREATE INDEX unfinished_destroys ON experiments (id) WHERE destroy_step NOT NULL;

-- Git. A list of files is an object from each name to its digest and size.
ALTER TABLE experiments ADD COLUMN wants_history INTEGER NOT NULL DEFAULT 0;
ALTER TABLE experiments ADD COLUMN request_include TEXT NOT NULL DEFAULT '[]';
ALTER TABLE experiments ADD COLUMN request_exclude TEXT NOT NULL DEFAULT '[]';
ALTER TABLE experiments ADD COLUMN commits TEXT NOT NULL DEFAULT '{}';
ALTER TABLE baselines ADD COLUMN history TEXT NOT NULL DEFAULT '{}';
ALTER TABLE baselines ADD COLUMN ignores_case INTEGER NOT NULL DEFAULT 0;
ALTER TABLE baselines ADD COLUMN composes_accents INTEGER NOT NULL DEFAULT 0;
CREATE TABLE history_caches (key TEXT PRIMARY KEY, files TEXT NOT NULL, used_at INTEGER NOT NULL) STRICT;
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
CREATE INDEX branch_moves_by_experiment ON branch_moves (experiment_id);

-- Services, servers and interactive programs.
ALTER TABLE experiments ADD COLUMN services TEXT NOT NULL DEFAULT '[]';
ALTER TABLE experiments ADD COLUMN available_services TEXT NOT NULL DEFAULT '[]';
ALTER TABLE jobs ADD COLUMN service TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN is_lasting INTEGER AS (kind IN ('entrypoint', 'keep_running', 'service'));
ALTER TABLE jobs ADD COLUMN is_automatic INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN has_listened INTEGER NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN exchanged_bytes INTEGER NOT NULL DEFAULT 0;
CREATE TABLE job_inputs (
  number INTEGER PRIMARY KEY,
  job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  text BLOB NOT NULL,
  is_end INTEGER NOT NULL,
  signal TEXT NOT NULL,
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX job_inputs_by_job ON job_inputs (job_id);
-- The ids of the jobs that its copies start again.
ALTER TABLE snapshots ADD COLUMN kept_running TEXT NOT NULL DEFAULT '[]';

-- Forks that were given their parent's own files. Their snapshot has no image. They stand on that of the
-- snapshot named here, or with none, on their base image.
ALTER TABLE snapshots ADD COLUMN has_image INTEGER NOT NULL DEFAULT 1;
ALTER TABLE snapshots ADD COLUMN stands_on TEXT;
)sql"};

}  // namespace sandbox::store
