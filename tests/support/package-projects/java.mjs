import { readText } from '../mirror/registry.mjs';
import { project } from './project.mjs';

// The mirror stocks what this needs.
const POM = readText(new URL('../mirror/stock/maven.xml', import.meta.url));
const JUNIT_VERSION = POM.match(/junit-jupiter<\/artifactId>\s*<version>(.*?)</)[1];

const SOURCE_PATH = 'src/main/java/app/App.java';

const SOURCES = {
  [SOURCE_PATH]: `package app;

class App {
  static int add(int a, int b) {
    return a + b;
  }

  static String greet(String name) throws java.io.IOException {
    return new String(App.class.getResourceAsStream("/word.txt").readAllBytes()) + ", " + name;
  }
}
`,
  'src/test/java/app/AppTest.java': `package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class AppTest {
  @Test
  void adds() {
    assertEquals(5, App.add(2, 3));
  }

  @Test
  void greets() throws Exception {
    assertEquals("hello, you", App.greet("you"));
  }
}
`,
};

function maven(mirror) {
  const { coordinates } = mirror.maven.publish('test.example:greeting');
  const pom = POM.replace('<dependencies>', `$&\n    <dependency>${coordinates}</dependency>`);
  return project(SOURCE_PATH, { ...SOURCES, 'pom.xml': pom, '.gitignore': 'target/\n' });
}

/** `repository` gives the line that says where the dependencies are. */
const gradle = (repository) => (mirror) => {
  const { name, version } = mirror.maven.publish('test.example:greeting');
  const build = `plugins { id 'java' }

repositories { ${repository(mirror)} }

dependencies {
  implementation '${name}:${version}'
  testImplementation platform('org.junit:junit-bom:${JUNIT_VERSION}')
  testImplementation 'org.junit.jupiter:junit-jupiter'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
}

test { useJUnitPlatform() }
`;
  const files = { 'settings.gradle': "rootProject.name = 'app'\n", 'build.gradle': build, '.gitignore': 'build/\n' };
  return project(SOURCE_PATH, { ...SOURCES, ...files });
};

export const JAVA_PROJECTS = {
  maven,
  gradle: gradle((mirror) => `maven { url = '${mirror.maven.url}'; allowInsecureProtocol = true }`),
  // Gradle does not read settings.xml, so this one builds only if something points it at the mirror.
  'gradle-central': gradle(() => 'mavenCentral()'),
};
