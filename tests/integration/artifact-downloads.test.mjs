import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { downloadBy, pageFor, sharedBrowser } from '../support/browser.mjs';
import { startHttpServer } from '../support/http-server.mjs';

const store = mkdtempSync(join(tmpdir(), 'sandbox-mcp-artifacts-'));
const browser = await sharedBrowser();
const server = await startHttpServer({
  env: { SANDBOX_MCP_SANDBOX_IMAGE: 'sandbox-test/busybox', SANDBOX_MCP_ARTIFACTS_DIR: store },
});
after(async () => {
  await server.close();
  rmSync(store, { recursive: true });
});

/** Writes these files, as `{ path: text }`, in one run. Resolves to the run's id. */
async function produce(files) {
  const script = 'mkdir -p "./$(dirname "./$0")" && printf %s "$1" >"./$0"';
  const commands = Object.entries(files).map((file) => ({ argv: ['sh', '-c', script, ...file], cwd: '/artifacts' }));
  const options = { await_completion: true };
  const { final } = await server.call('run_sandbox', { identifier: 'files', commands, options });
  assert.equal(final.state, 'completed', JSON.stringify(final));
  return final.run_id;
}

const LATEST = '/artifacts/files/latest';
const get = (path, headers, method) => server.fetch(path, { headers, method });
const answerTo = (...args) => get(...args).then(async (response) => [response.status, await response.text()]);
const listingOf = async (path) => (await get(path, { Accept: 'application/json' })).json();

/** `fetch` would resolve the dots itself. */
async function statusOfRawPath(path) {
  const [response] = await once(http.get(server.origin, { path }), 'response');
  return response.resume().statusCode;
}

test('each run keeps its own files, and latest names the newest', async () => {
  const first = await produce({ 'report.txt': 'one', 'empty.txt': '' });
  await produce({ 'report.txt': 'two' });
  assert.deepEqual(await answerTo(`/artifacts/files/${first}/report.txt`), [200, 'one']);
  assert.deepEqual(await answerTo(`${LATEST}/report.txt`), [200, 'two']);
  assert.deepEqual(await answerTo(`${LATEST}/empty.txt`), [200, '']);
  const head = await get(`${LATEST}/report.txt`, {}, 'HEAD');
  assert.deepEqual([head.status, head.headers.get('content-length')], [200, '3']);
  assert.equal((await get(`${LATEST}/report.txt`, {}, 'DELETE')).status, 405);
});

test('ranges work, and a resumed download never mixes two runs', async () => {
  const path = `${LATEST}/data.bin`;
  await produce({ 'data.bin': '0123456789' });
  const part = await get(path, { Range: 'bytes=2-4' });
  assert.deepEqual([part.status, part.headers.get('content-range'), await part.text()], [206, 'bytes 2-4/10', '234']);
  assert.deepEqual(await answerTo(path, { Range: 'bytes=-3' }), [206, '789']);
  assert.equal((await get(path, { Range: 'bytes=20-' })).status, 416);

  const tag = part.headers.get('etag');
  await produce({ other: '' });
  assert.deepEqual(await answerTo(path, { Range: 'bytes=5-', 'If-Range': tag }), [206, '56789']);
  assert.deepEqual(await answerTo(path, { 'If-None-Match': tag }), [304, '']);

  await produce({ 'data.bin': 'abcdefghij' });
  assert.deepEqual(await answerTo(path, { Range: 'bytes=5-', 'If-Range': tag }), [200, 'abcdefghij']);
  assert.deepEqual(await answerTo(path, { 'If-None-Match': tag }), [200, 'abcdefghij']);
  const refused = await get(path, { Range: 'bytes=5-', 'If-Match': tag });
  assert.equal(refused.status, 412);
  assert.match((await refused.json()).error, /changed/);
});

test('nothing but the regular files of that run is served', async () => {
  const run = await produce({ 'plain.txt': 'plain' });
  const folder = join(store, 'files', run);
  writeFileSync(join(store, 'files', 'outside.txt'), 'outside');
  symlinkSync('../outside.txt', join(folder, 'link.txt'));
  symlinkSync('..', join(folder, 'up'));
  execFileSync('mkfifo', [join(folder, 'pipe')]);

  assert.equal(await statusOfRawPath(`${LATEST}/plain.txt`), 200);
  const inside = ['link.txt', 'up/outside.txt', 'pipe', '../outside.txt', '%2e%2e%2foutside.txt', 'plain.txt%00.png',
    'plain.txt/', 'plain.txt/more', 'absent', 'x'.repeat(300)];
  const above = ['', '/files', '/files/outside.txt', '/nobody/latest/', `/nobody/${run}/plain.txt`, '/files/../files/'];
  for (const path of [...inside.map((it) => `${LATEST}/${it}`), ...above.map((it) => `/artifacts${it}`)]) {
    assert.equal(await statusOfRawPath(path), 404, path);
  }
  const names = (await listingOf(LATEST)).entries.map(({ name }) => name);
  assert.ok(names.includes('plain.txt'));
  assert.deepEqual(names.filter((name) => ['link.txt', 'up', 'pipe'].includes(name)), []);
});

test("an experiment's collected artifacts can be downloaded, after its end too", async () => {
  const setup_commands = ['mkdir out; echo 42 >out/a.txt'];
  const { experiment_id } = await server.call('create_experiment', { setup_commands });
  const path = `/artifacts/${experiment_id}/latest/out/a.txt`;
  assert.equal((await get(path)).status, 404);
  const { artifacts } = await server.call('collect_artifacts', { experiment_id, patterns: ['out/*'] });
  assert.equal(artifacts[0].download_url, path);
  await server.call('destroy_experiment', { experiment_id });
  assert.deepEqual(await answerTo(path), [200, '42\n']);
  assert.deepEqual((await listingOf(`/artifacts/${experiment_id}/latest/`)).entries, [
    { name: 'out', type: 'directory', size: 0, url: `/artifacts/${experiment_id}/latest/out/` },
  ]);
});

test('any name stays text in a listing and in a header, and its link leads to it', async (t) => {
  const names = ['<img src=x onerror=alert(1)>', 'a"b\'c;d\\e', 'line\r\nSet-Cookie: a=b', '50%41 a+b?c#d&e',
    'é\u202Etxt.exe', 'javascript:alert(1)'].sort();
  await produce(Object.fromEntries(names.map((name) => [`<b>odd/${name}`, name])));
  const { entries } = await listingOf(`${LATEST}/%3Cb%3Eodd`);
  assert.deepEqual(entries.map(({ name }) => name), names);
  for (const { name, url } of entries) {
    const response = await get(url);
    assert.equal(await response.text(), name);
    assert.match(response.headers.get('content-disposition'),
      /^attachment; filename="[\w .~-]+"; filename\*=UTF-8''[\w%.~-]+$/);
  }

  const page = await pageFor(t, browser);
  for (const slash of ['', '/']) {
    await page.goto(server.origin + LATEST + slash);
    await page.getByRole('link', { name: '<b>odd/' }).click();
    await page.getByRole('heading', { name: `${LATEST}/<b>odd/` }).waitFor();
  }
  const shown = names.map((name) => name.replace(/[\r\n\u202E]/g, '\uFFFD'));
  assert.deepEqual(await page.getByRole('link').allTextContents(), ['../', ...shown]);
  assert.equal(await page.locator('img, b').count(), 0);
  assert.equal((await downloadBy(page, () => page.getByText('50%41').click())).text, '50%41 a+b?c#d&e');
  await page.getByRole('link', { name: '../' }).click();
  await page.waitForURL(`${server.origin}${LATEST}/`);
});

const SCRIPT = 'console.log("it ran")';
const PAGE = `<!doctype html><script>${SCRIPT}</script>`;
const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg"><script>${SCRIPT}</script></svg>`;
const DOWNLOADS = { 'index.html': PAGE, 'a.HTM': PAGE, bare: PAGE, 'a.svg': DRAWING, 'a.xml': DRAWING, 'a.js': SCRIPT };
const SHOWN = { 'page.txt': PAGE, 'page.json': PAGE, 'page.png': PAGE, 'script.txt': SCRIPT };

/** A page that has no policy of its own, and the messages of the scripts that ran on it. */
async function watchfulPage(t) {
  const page = await pageFor(t, browser);
  const ran = [];
  page.on('console', (message) => message.text() === 'it ran' && ran.push(message.location().url));
  return { page, ran };
}

test('a browser saves or shows what a sandbox made, and never runs it', async (t) => {
  await produce({ ...DOWNLOADS, ...SHOWN });
  const { page, ran } = await watchfulPage(t);
  await page.goto(`${server.origin}${LATEST}/`);
  for (const [name, text] of Object.entries(DOWNLOADS)) {
    const link = page.getByRole('link', { name, exact: true });
    assert.deepEqual(await downloadBy(page, () => link.click()), { name, text });
  }
  for (const name of Object.keys(SHOWN)) {
    await page.goto(`${server.origin}${LATEST}/${name}`);
    assert.equal(await page.evaluate('window.origin'), 'null', name);
    if (name.endsWith('.txt')) assert.equal(await page.locator('body').textContent(), SHOWN[name]);
  }
  assert.deepEqual(ran, []);
});

test('no page can load an artifact as a script, from this origin or another', async (t) => {
  await produce({ 'a.js': SCRIPT, 'script.txt': SCRIPT });
  const elsewhere = http.createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<body>'));
  await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
  t.after(() => elsewhere.close());
  const { page, ran } = await watchfulPage(t);
  await page.route('**/blank', (route) => route.fulfill({ contentType: 'text/html', body: '<body>' }));

  for (const home of [`${server.origin}/blank`, `http://127.0.0.1:${elsewhere.address().port}/`]) {
    await page.goto(home);
    for (const name of ['a.js', 'script.txt']) {
      await assert.rejects(page.addScriptTag({ url: `${server.origin}${LATEST}/${name}` }), /Failed to load/);
    }
  }
  assert.deepEqual(ran, []);
  // The same script does run when it comes another way.
  await page.addScriptTag({ content: SCRIPT });
  assert.equal(ran.length, 1);
});
