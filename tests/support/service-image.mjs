import { randomUUID } from 'node:crypto';
import { engineRequest, removeContainer } from './engine.mjs';

/** Busybox with this image configuration, such as an `Entrypoint`, until the test `t` ends. Resolves to its name. */
export async function imageFor(t, config) {
  const name = `sandbox-test/${randomUUID()}`;
  const { Id } = await engineRequest('POST', '/containers/create', { Image: 'sandbox-test/busybox', ...config });
  await engineRequest('POST', `/commit?container=${Id}&repo=${name}`, {}).finally(() => removeContainer(Id));
  t.after(() => engineRequest('DELETE', `/images/${name}?force=1`));
  return name;
}
