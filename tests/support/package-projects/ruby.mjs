import { lines } from '../mirror/registry.mjs';
import { project } from './project.mjs';

const SOURCE = `require 'greeting'

module App
  def self.add(a, b) = a + b
  def self.greet(name) = "#{WORD}, #{name}"
end
`;

const RSPEC = {
  '.rspec': '--require app\n',
  'spec/app_spec.rb': `RSpec.describe App do
  it('adds') { expect(App.add(2, 3)).to eq(5) }
  it('greets') { expect(App.greet('you')).to eq('hello, you') }
end
`,
};

const MINITEST = {
  Rakefile: "require 'rake/testtask'\n\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }\ntask default: :test\n",
  'test/app_test.rb': `require 'minitest/autorun'
require 'app'

class AppTest < Minitest::Test
  def test_adds = assert_equal(5, App.add(2, 3))
  def test_greets = assert_equal('hello, you', App.greet('you'))
end
`,
};

function lockOf(gems, names) {
  const all = new Set(names);
  for (const name of all) for (const [need] of gems.releases(name)[0].needs) all.add(need);
  const specs = [...all].sort().flatMap((name) => {
    const { version, needs } = gems.releases(name)[0];
    const bounded = needs.map(([need, bounds]) => `      ${need} (${bounds.toSorted().reverse().join(', ')})`);
    return [`    ${name} (${version})`, ...bounded];
  });
  return `GEM
  remote: ${gems.url}/
  specs:
${lines(specs)}
PLATFORMS
  ruby

DEPENDENCIES
${lines(names.map((name) => `  ${name}`))}`;
}

const bundler = (tools, tests) => (mirror) => {
  const names = [mirror.gems.publish('greeting').name, ...tools];
  const Gemfile = lines([`source '${mirror.gems.url}'`, '', ...names.map((name) => `gem '${name}'`)]);
  const files = { ...tests, Gemfile, 'Gemfile.lock': lockOf(mirror.gems, names), 'lib/app.rb': SOURCE };
  return project('lib/app.rb', files, 'Gemfile.lock');
};

export const RUBY_PROJECTS = { rspec: bundler(['rspec'], RSPEC), minitest: bundler(['minitest', 'rake'], MINITEST) };
