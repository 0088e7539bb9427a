import { usePodman } from '../support/own-engine.mjs';
import { describeContract } from './contract.mjs';

await usePodman();

describeContract('Podman');
