import { testPackageManagers } from '../support/package-manager-test.mjs';

testPackageManagers('npm', 'pnpm', 'yarn', 'yarn-berry', 'bun');
testPackageManagers('pip', 'uv', 'poetry', 'pdm', 'pipenv');
testPackageManagers('cargo-unlocked', 'gradle', 'gradle-central', 'minitest', 'meson', 'make');
