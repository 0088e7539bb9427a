import { digest } from '../mirror/archives.mjs';
import { lines } from '../mirror/registry.mjs';
import { jsonFile, project } from './project.mjs';

const SOURCE = `from greeting import WORD


def add(a, b):
    return a + b


def greet(name):
    return f"{WORD}, {name}"
`;

const TESTS = `from app import add, greet


def test_adds():
    assert add(2, 3) == 5


def test_greets():
    assert greet("you") == "hello, you"
`;

// What pytest needs on Linux.
const PYTEST_NEEDS = ['iniconfig', 'packaging', 'pluggy', 'pygments'];

/** The releases that a lockfile lists, by name. */
function locked({ pypi }) {
  pypi.publish('greeting');
  const names = ['greeting', ...PYTEST_NEEDS, 'pytest'];
  return names.map((name) => ({ ...pypi.releases(name)[0], dev: name !== 'greeting' }));
}

/** Its tests find the source beside them. */
const flat = (files, lockfile) => project('app.py', { ...files, 'app.py': SOURCE, 'test_app.py': TESTS }, lockfile);

/** Its tests find the source only if the project is installed. */
const packaged = (files, lockfile) =>
  project('src/app/__init__.py', { ...files, 'src/app/__init__.py': SOURCE, 'tests/test_app.py': TESTS }, lockfile);

const pyproject = (requirement, backend, rest) => `[project]
name = "app"
version = "1.0.0"
requires-python = ">=3.11"
dependencies = ["greeting>=1"]

${rest}

[build-system]
requires = ["${requirement}"]
build-backend = "${backend}"
`;

const DEV_GROUP = '[dependency-groups]\ndev = ["pytest"]';

/** As Python's json.dumps writes it by default. No string here holds a quote before a colon or a comma. */
const spacedJson = (value) => JSON.stringify(value).replace(/(["\]}]|null)([:,])/g, '$1$2 ');

function pip({ pypi }) {
  pypi.publish('greeting');
  return flat({ 'requirements.txt': 'greeting==1.0.0\n', 'requirements-dev.txt': '-r requirements.txt\npytest\n' });
}

function withTestExtra({ pypi }) {
  pypi.publish('greeting');
  const extra = '[project.optional-dependencies]\ntest = ["pytest"]';
  return packaged({ 'pyproject.toml': pyproject('setuptools', 'setuptools.build_meta', extra) });
}

function uv(mirror) {
  const entry = ({ name, version, url, sha256 }) => `
[[package]]
name = "${name}"
version = "${version}"
source = { registry = "${mirror.pypi.indexUrl}" }
${name === 'pytest' ? `dependencies = [${PYTEST_NEEDS.map((need) => `{ name = "${need}" }`).join(', ')}]` : ''}
wheels = [{ url = "${url}", hash = "sha256:${sha256}" }]
`;
  const lock = `version = 1
revision = 3
requires-python = ">=3.11"

[[package]]
name = "app"
version = "1.0.0"
source = { editable = "." }
dependencies = [{ name = "greeting" }]

[package.dev-dependencies]
dev = [{ name = "pytest" }]

[package.metadata]
requires-dist = [{ name = "greeting", specifier = ">=1" }]

[package.metadata.requires-dev]
dev = [{ name = "pytest" }]
${locked(mirror).map(entry).join('')}`;
  const manifest = pyproject('hatchling', 'hatchling.build', DEV_GROUP);
  return packaged({ 'pyproject.toml': manifest, 'uv.lock': lock }, 'uv.lock');
}

/** A package as Poetry and PDM both lock it. */
const lockEntry = ({ name, version, file, sha256, dev }, mainGroup) => `[[package]]
name = "${name}"
version = "${version}"
groups = ["${dev ? 'dev' : mainGroup}"]
files = [{file = "${file}", hash = "sha256:${sha256}"}]`;

function poetry(mirror) {
  const source = { name: 'mirror', url: mirror.pypi.indexUrl };
  const manifest = `[tool.poetry]
name = "app"
version = "1.0.0"
packages = [{ include = "app", from = "src" }]

[tool.poetry.dependencies]
python = ">=3.11"
greeting = ">=1"

[tool.poetry.group.dev.dependencies]
pytest = "*"

[[tool.poetry.source]]
name = "${source.name}"
url = "${source.url}"

[build-system]
requires = ["poetry-core"]
build-backend = "poetry.core.masonry.api"
`;
  const content = {
    dependencies: { greeting: '>=1', python: '>=3.11' },
    'dev-dependencies': null,
    extras: null,
    group: { dev: { dependencies: { pytest: '*' } } },
    source: [source],
  };
  const entry = (release) => `${lockEntry(release, 'main')}
optional = false
python-versions = "${release.python ?? '*'}"
dependencies = {${release.name === 'pytest' ? PYTEST_NEEDS.map((need) => `${need} = "*"`).join(', ') : ''}}
source = {type = "legacy", url = "${source.url}", reference = "${source.name}"}
`;
  const lock = `${lines(locked(mirror).map(entry))}[metadata]
lock-version = "2.1"
python-versions = ">=3.11"
content-hash = "${digest('sha256', spacedJson(content))}"
`;
  return packaged({ 'pyproject.toml': manifest, 'poetry.lock': lock }, 'poetry.lock');
}

/** It names no source either, so only the user's mirror can serve it. */
function unlockedPoetry(mirror) {
  const manifest = poetry(mirror).files['pyproject.toml'].replace(/\[\[tool\.poetry\.source[^]*?\n\n/, '');
  return packaged({ 'pyproject.toml': manifest });
}

function pdm(mirror) {
  const content = {
    dependencies: ['greeting>=1'],
    'dev-dependencies': { dev: ['pytest'] },
    'optional-dependencies': {},
    'requires-python': '>=3.11',
    resolution: {},
    sources: [],
  };
  const entry = (release) => `${lockEntry(release, 'default')}
summary = ""
dependencies = ${JSON.stringify(release.name === 'pytest' ? PYTEST_NEEDS : [])}
`;
  const lock = `[metadata]
groups = ["default", "dev"]
strategy = ["inherit_metadata"]
lock_version = "4.5.1"
content_hash = "sha256:${digest('sha256', spacedJson(content))}"
targets = [{requires_python = ">=3.11"}]

${lines(locked(mirror).map(entry))}`;
  const manifest = pyproject('pdm-backend', 'pdm.backend', DEV_GROUP);
  return packaged({ 'pyproject.toml': manifest, 'pdm.lock': lock }, 'pdm.lock');
}

function pipenv(mirror) {
  const source = { name: 'mirror', url: mirror.pypi.indexUrl, verify_ssl: mirror.url.startsWith('https') };
  const Pipfile = `[[source]]
name = "${source.name}"
url = "${source.url}"
verify_ssl = ${source.verify_ssl}

[packages]
greeting = "*"

[dev-packages]
pytest = "*"
`;
  const meta = { requires: {}, sources: [source] };
  const content = { _meta: meta, default: { greeting: '*' }, develop: { pytest: '*' } };
  const lock = { _meta: { hash: { sha256: digest('sha256', JSON.stringify(content)) }, 'pipfile-spec': 6, ...meta } };
  for (const { name, version, sha256, dev } of locked(mirror)) {
    const section = (lock[dev ? 'develop' : 'default'] ??= {});
    section[name] = { hashes: [`sha256:${sha256}`], index: source.name, version: `==${version}` };
  }
  return flat({ Pipfile, 'Pipfile.lock': jsonFile(lock, 4) }, 'Pipfile.lock');
}

export const PYTHON_PROJECTS = { pip, pyproject: withTestExtra, uv, poetry, 'poetry-unlocked': unlockedPoetry, pdm, pipenv };
