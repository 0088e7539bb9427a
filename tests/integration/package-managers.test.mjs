// The commonest manager of each toolchain. more-package-managers.test.mjs has the others.
import { testPackageManagers } from '../support/package-manager-test.mjs';

testPackageManagers('npm-workspaces', 'pyproject', 'go', 'cargo', 'maven', 'rspec', 'cmake');
