// The app's own Vitest or Jest takes every *.spec.cjs file for one of its tests. There, the tests are skipped.
"use strict";
const { readSettings } = require("../gate/settings.cjs");

// Vitest cannot be loaded with require(), and has no global `test` by default. It keeps its exports in this global.
const appTest = globalThis.__vitest_index__?.test ?? globalThis.test;
const isAppRunner = typeof appTest?.skip === "function";

/** Returns stand-ins for the kit's exports. Any call, such as `test()` or `test.describe()`, adds a skipped test. */
function skippedTests() {
  function skip() {
    appTest.skip("To run this test: node .harness/acceptance/run.cjs", () => {});
    return standIn;
  }
  const standIn = new Proxy(skip, { get: () => standIn });
  return { test: standIn, expect: standIn, values: readSettings().values };
}

module.exports = { isAppRunner, skippedTests };
