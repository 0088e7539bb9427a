// What the engine has of an experiment's services.
import { engineRequest } from './engine.mjs';

const withLabel = (id) => `filters=${encodeURIComponent(JSON.stringify({ label: [`sandbox-mcp.id=${id}`] }))}`;
const containersOf = (id) => engineRequest('GET', `/containers/json?all=1&${withLabel(id)}`);

/** As the engine lists it. */
export const serviceContainer = async (experiment, name) =>
  (await containersOf(experiment.id)).find(({ Labels }) => Object.values(Labels).includes(`service-${name}`));

/** The experiment's containers and volumes. */
export const objectsOf = async (id) => [...(await containersOf(id)), ...((await engineRequest('GET', `/volumes?${withLabel(id)}`)).Volumes ?? [])];
