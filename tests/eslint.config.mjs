// Run from the top of the repository, so that it covers the examples too.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.nodeBuiltin },
    rules: {
      eqeqeq: 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'require-await': 'error',
    },
  },
  {
    files: ['protocol/http/routes/debug/*.js'],
    languageOptions: { globals: globals.browser },
  },
  {
    // A hook also runs on versions of Node whose `catch` needs a name.
    files: ['**/hooks/*.cjs'],
    languageOptions: { globals: globals.node },
    rules: { 'no-unused-vars': ['error', { caughtErrors: 'none' }] },
  },
  {
    files: ['examples/**/*.js', 'packaging/npm/*.cjs'],
    languageOptions: { sourceType: 'commonjs', globals: globals.node },
  },
];
