import { project } from './project.mjs';

const SOURCE = `package app

import "example.com/greeting"

func Add(a, b int) int { return a + b }

func Greet(name string) string { return greeting.Word + ", " + name }
`;

const TESTS = `package app

import "testing"

func TestAdds(t *testing.T) {
\tif got := Add(2, 3); got != 5 {
\t\tt.Errorf("got %d", got)
\t}
}

func TestGreets(t *testing.T) {
\tif got := Greet("you"); got != "hello, you" {
\t\tt.Errorf("got %q", got)
\t}
}
`;

function go(mirror) {
  const { name, version, sums } = mirror.go.publish('example.com/greeting');
  const mod = `module example.com/app\n\ngo 1.22\n\nrequire ${name} ${version}\n`;
  return project('app.go', { 'go.mod': mod, 'go.sum': sums, 'app.go': SOURCE, 'app_test.go': TESTS }, 'go.sum');
}

export const GO_PROJECTS = { go };
