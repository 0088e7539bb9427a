import '../support/scratch-machine.mjs';
import { becomeOrdinaryUser, HostInstallation, provideBusybox, SYSTEM_PATH } from '../support/host.mjs';
import { describeContract } from './contract.mjs';

const PATH = `${provideBusybox()}:${SYSTEM_PATH}`;
becomeOrdinaryUser();

describeContract('bubblewrap', { install: () => new HostInstallation({ PATH }), hasNoDaemon: true, hasNoServices: true });
