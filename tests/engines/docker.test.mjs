import { describeContract } from './contract.mjs';

describeContract('Docker');
