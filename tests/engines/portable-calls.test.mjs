// The server with the system calls that macOS gets. `./dev test --portable` runs any other test on it.
import { portableBinary as program } from '../support/paths.mjs';
import { describeContract } from './contract.mjs';

describeContract('Docker, with the portable system calls', { program });
