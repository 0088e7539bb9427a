import { setTimeout as pause } from 'node:timers/promises';

export const IS_EMULATED = process.env.SANDBOX_TEST_EMULATED === '1';

/** Only ends a test that would hang. Far longer than anything should take, so it measures nothing. */
export const PATIENCE_MS = IS_EMULATED || process.env.SANDBOX_TEST_SANITIZED === '1' ? 180_000 : 60_000;

const POLL_MS = 25;

/** Resolves to the first truthy result of `probe`. `what` completes "gave up waiting until ...". */
export async function eventually(what, probe) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const result = await probe();
    if (result) return result;
    if (performance.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await pause(POLL_MS);
  }
}
