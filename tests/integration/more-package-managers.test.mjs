import { testPackageManagers } from '../support/package-manager-test.mjs';

testPackageManagers('npm', 'pnpm', 'yarn', 'yarn-berry', 'bun');
testPackageManagers('pip', 'uv', 'poetry', 'poetry-unlocked', 'pdm', 'pipenv');
testPackageManagers('cargo-unlocked', 'gradle', 'gradle-central', 'minitest', 'meson', 'make');
