import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { downloadBy, pageFor, sharedBrowser } from '../support/browser.mjs';
import { gate } from '../support/experiment.mjs';
import { httpServerFor, startHttpServer } from '../support/http-server.mjs';

const MARKUP = '<script>alert(1)</script><img src=x onerror=alert(2)>';
const TOKEN = 'a-token-for-the-debug-page';
const env = { SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox', SANDBOX_MCP_DEBUG_UI_ENABLED: 'true' };

const browser = await sharedBrowser();
const server = await startHttpServer({ env });
after(() => server.close());

/** The test fails if the page breaks its own policy, or asks anything of another server. */
async function visit(t, place, at = server) {
  const page = await pageFor(t, browser, { permissions: ['clipboard-read', 'clipboard-write'] });
  const faults = [];
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).origin !== at.origin && faults.push(request.url()));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(`${at.origin}/debug#${place}`);
  return page;
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const field = (page, label) => page.getByLabel(label, { exact: true });
const untilText = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

async function typeArguments(page, value) {
  await press(page, 'JSON');
  await field(page, 'Arguments').fill(typeof value === 'string' ? value : JSON.stringify(value));
}

async function copyCurl(page) {
  await press(page, 'Copy as curl');
  await page.getByText('Copied.').waitFor();
  return page.evaluate('navigator.clipboard.readText()');
}

async function runInShell(command, variables) {
  const options = { env: { PATH: process.env.PATH, ...variables } };
  const { stdout } = await promisify(execFile)('sh', ['-c', command], options);
  return JSON.parse(stdout).result.structuredContent;
}

test('the page is off unless it is asked for', async (t) => {
  const plain = await httpServerFor(t);
  for (const path of ['/debug', '/debug/settings']) {
    const response = await plain.fetch(path);
    assert.equal(response.status, 404);
    assert.match((await response.json()).error, /SANDBOX_MCP_DEBUG_UI_ENABLED/);
  }
});

test("every tool's form has all its arguments, and holds all its examples", async (t) => {
  const page = await visit(t, 'tools');
  for (const { name, inputSchema } of (await server.result('tools/list')).tools) {
    await page.locator(`a[href="#tools/${name}"]`).dispatchEvent('click');
    await untilText(page, 'h1', name);
    const labels = await page.locator('.field:not(.field .field) > .name > label').allTextContents();
    assert.deepEqual(labels.sort(), Object.keys(inputSchema.properties).sort());
    for (const example of await page.locator('.presets button').all()) {
      await example.dispatchEvent('click');
      assert.deepEqual(await page.getByRole('alert').allTextContents(), []);
    }
  }
});

test('a form builds nested arguments, and the response shows output as text', async (t) => {
  const page = await visit(t, 'tools/run_sandbox');
  await field(page, 'identifier').fill('page');
  await field(page, 'shell').fill('removed');
  await press(page, 'Add to commands');
  await page.getByRole('button', { name: 'Remove from commands' }).first().click();
  await field(page, 'shell').fill('echo "$GREETING"; exit 4');
  await page.locator('.row summary').click();
  await press(page, 'Add to env');
  await field(page, 'Name in env').fill('GREETING');
  await field(page, 'Value in env').fill(MARKUP);
  await field(page, 'timeout_ms').fill('9000');
  await field(page, 'allow_failure').selectOption('true');
  await press(page, 'JSON');
  assert.deepEqual(JSON.parse(await field(page, 'Arguments').inputValue()), {
    identifier: 'page',
    commands: [{ shell: 'echo "$GREETING"; exit 4', env: { GREETING: MARKUP }, timeout_ms: 9000, allow_failure: true }],
    options: { await_completion: true },
  });

  await field(page, 'Arguments').press('Control+Enter');
  await untilText(page, '.response .command', 'exit 4');
  await untilText(page, '.response .stdout', MARKUP);
  await untilText(page, '.response .code', '"state": "completed"');
  assert.equal(await page.locator('main script, main img').count(), 0);
  await assert.rejects(page.evaluate('document.body.innerHTML = "<b>"'), /TrustedHTML/);
});

test('malformed arguments are explained, and the form never drops one', async (t) => {
  const page = await visit(t, 'tools/create_experiment');
  await typeArguments(page, '{"objective": ');
  await press(page, 'Call');
  await untilText(page, '.notice', 'not JSON');
  await typeArguments(page, { network_mode: 'none', colour: 'red' });
  await press(page, 'Form');
  await untilText(page, '.notice', 'no place for colour');
  await press(page, 'Call');
  await untilText(page, '.response .problem', "[INVALID_ARGUMENT] 'colour'");
  await typeArguments(page, { network_mode: 'none' });
  await press(page, 'Form');
  assert.equal(await field(page, 'network_mode').inputValue(), 'none');
});

test('the curl command makes the same call in a shell', async (t) => {
  const text = `it's "$HOME" \`id\` \\ ! é\n\u009b`;
  const page = await visit(t, 'tools/run_sandbox');
  const commands = [{ argv: ['printf', '%s', text] }];
  await typeArguments(page, { identifier: 'page', commands, options: { await_completion: true } });
  const command = await copyCurl(page);
  assert.doesNotMatch(command, /Authorization|\u009b/);
  assert.equal((await runInShell(command)).final.commands[0].stdout, text);
});

test('a run is followed live, and its artifacts are saved', async (t) => {
  const page = await visit(t, 'runs');
  const start = `printf '\\033[31m%s\\033[0m\\n' '${MARKUP}'; echo '${MARKUP}' >'/artifacts/a #1.html'`;
  const submit = (shell) => server.call('run_sandbox', { identifier: 'page', commands: [{ shell }] });
  const { run_id } = await submit(`${start}; ${gate()}; echo late >&2`);
  await page.locator(`a[href="#runs/${run_id}"]`).click();
  await untilText(page, '.facts', run_id);
  await untilText(page, '.heading', 'running');
  await untilText(page, '.stdout', MARKUP);

  await submit('touch /tmp/gate');
  await untilText(page, '.heading', 'completed');
  await untilText(page, '.stderr', 'late');
  assert.equal(await page.locator('.command pre').textContent(), `${MARKUP}\nlate\n`);
  assert.deepEqual(await downloadBy(page, () => press(page, 'Download')), { name: 'a #1.html', text: `${MARKUP}\n` });
  assert.equal(await page.locator('main script, main img').count(), 0);
});

test('a broken stream is taken up where it stopped', async (t) => {
  const commands = [{ shell: 'echo one' }, { shell: 'echo two' }];
  const run = await server.call('run_sandbox', { identifier: 'page', commands });
  const whole = await (await server.fetch(run.events_url)).text();
  const page = await visit(t, 'tools');
  const body = whole.slice(0, whole.indexOf('"two'));
  await page.route('**/events?*', (route) => route.fulfill({ contentType: 'text/event-stream', body }), { times: 1 });
  const lastAnswer = page.waitForResponse((response) => response.status() === 204);
  await page.goto(`${server.origin}/debug#runs/${run.run_id}`);
  await lastAnswer;
  assert.deepEqual(await page.locator('.command pre').allTextContents(), ['one\n', 'two\n']);
});

test('an experiment shows its diff, jobs, artifacts and actor', async (t) => {
  const setup_commands = [`echo '${MARKUP}' >'<i>.txt'; echo prepared`];
  const { experiment_id } = await server.call('create_experiment', { objective: MARKUP, setup_commands });
  await server.call('collect_artifacts', { experiment_id, patterns: ['*.txt'] });
  const page = await visit(t, `experiments/${experiment_id}`);
  await untilText(page, 'h1', MARKUP);
  await untilText(page, '.file summary', '<i>.txt');
  assert.deepEqual(await page.locator('.diff .added td').allTextContents(), ['', '1', `+${MARKUP}`]);
  assert.equal(await page.locator('main script, main img, main i').count(), 0);
  assert.match((await downloadBy(page, () => press(page, 'Download patch'))).text, /^\+<script>/m);
  await press(page, 'Jobs');
  await untilText(page, '.stdout', 'prepared');
  await press(page, 'Artifacts');
  assert.equal((await downloadBy(page, () => press(page, 'Download'))).text, `${MARKUP}\n`);
  await press(page, 'History');
  await untilText(page, '.rows', 'creating');

  await page.getByRole('link', { name: 'actors' }).click();
  await page.locator(`.list a[href="#actors/${experiment_id}"]`).click();
  await untilText(page, 'h1', experiment_id);
  await untilText(page, '.facts', 'registry');

  await page.getByRole('link', { name: 'tools' }).click();
  await page.setViewportSize({ width: 390, height: 800 });
  await field(page, 'tools').selectOption('get_experiment');
  assert.equal(await field(page, 'experiment_id').inputValue(), experiment_id);
});

test('with a token, another path and the sandboxd profile, it signs in and works the same', async (t) => {
  const guarded = await httpServerFor(t, {
    args: ['--profile', 'sandboxd', '--path', '/private/rpc', '--tools', 'runs'],
    env: { ...env, SANDBOX_MCP_AUTH_TOKEN: TOKEN, SANDBOX_NETWORK_MODE: 'none', AUTO_BUILD_SANDBOX_IMAGE: 'false' },
  });
  const door = await fetch(`${guarded.origin}/debug`);
  assert.equal(door.status, 401);
  assert.doesNotMatch(await door.text(), new RegExp(`${TOKEN}|/private/rpc`));
  assert.equal((await fetch(`${guarded.origin}/debug/settings`)).status, 401);

  const page = await visit(t, 'tools/run_sandbox', guarded);
  await field(page, 'Token').fill('wrong');
  await press(page, 'Sign in');
  await untilText(page, '.problem', 'not the token');
  await field(page, 'Token').fill(TOKEN);
  await press(page, 'Sign in');
  await field(page, 'identifier').fill('not valid');
  await press(page, 'Call');
  await untilText(page, '.response .problem', /^run_failed: .*identifier/);

  await press(page, 'Hello');
  const command = await copyCurl(page);
  assert.ok(!command.includes(TOKEN));
  assert.equal((await runInShell(command, { SANDBOX_MCP_AUTH_TOKEN: TOKEN })).final.state, 'completed');

  await press(page, 'Artifacts');
  await press(page, 'Call');
  await page.getByRole('link', { name: 'Open run' }).click();
  await page.reload();
  await untilText(page, '.stdout', 'root.txt');
  const download = page.locator('li', { hasText: 'root.txt' }).getByRole('button');
  assert.match((await downloadBy(page, () => download.click())).text, /workspace/);
  await press(page, 'Sign out');
  await field(page, 'Token').waitFor();
});
