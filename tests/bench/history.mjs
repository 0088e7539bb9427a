// Fills a store with copies of real records, since making each through an engine would take hours.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const sql = ({ stateDir }, script) =>
  execFileSync('sqlite3', ['-bail', join(stateDir, 'sandbox.db')], { input: script, encoding: 'utf8' }).trim();

/** Adds `count` copies of the rows of `table` that meet `where`. `changed` gives columns anew, from the number `n`. */
function copyRows(installation, table, where, count, changed) {
  const columns = sql(installation, `SELECT name FROM pragma_table_info('${table}') WHERE name != 'number';`).split(
    '\n',
  );
  sql(
    installation,
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${count})
     INSERT INTO ${table} (${columns}) SELECT ${columns.map((name) => changed[name] ?? name)}
     FROM numbers, ${table} WHERE ${where};`,
  );
}

/** Stores `count` destroyed experiments, each with one job. Stops the server. */
export async function storeHistory(server, count, project_path) {
  const experiment = await server.createExperiment({ project_path });
  await experiment.output('seq 200 | tee numbers');
  await experiment.call('destroy_experiment');
  await server.stop();
  const copy = (table, column, more) =>
    copyRows(server.installation, table, `${column} = '${experiment.id}'`, count - 1, {
      [column]: "printf('exp_%012x', n)",
      ...more,
    });
  copy('experiments', 'id');
  copy('transitions', 'experiment_id');
  copy('baselines', 'experiment_id');
  copy('jobs', 'experiment_id', { id: "printf('job_%012x', n)" });
}
