// Headless Chromium.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { chromium } from 'playwright-core';
import { PATIENCE_MS } from './eventually.mjs';
import { browserProgram } from './programs.mjs';

/** A browser for all the tests of a file. */
export async function sharedBrowser() {
  const args = ['--disable-gpu', '--disable-quic'];
  const browser = await chromium.launch({ executablePath: browserProgram(), args, timeout: PATIENCE_MS });
  after(() => browser.close());
  return browser;
}

/** A page with storage of its own. The test `t` fails if a script on it throws. */
export async function pageFor(t, browser, options) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return page;
}

/** Resolves to the name and the text of the file that `action` makes the browser save. */
export async function downloadBy(page, action) {
  const [download] = await Promise.all([page.waitForEvent('download'), action()]);
  const chunks = await (await download.createReadStream()).toArray();
  return { name: download.suggestedFilename(), text: Buffer.concat(chunks).toString() };
}
