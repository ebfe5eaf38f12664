// Finds the Playwright package that has the test runner.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { CannotStart } = require("../gate/settings.cjs");

/** Returns the package's folder. Looks in the project, then in NODE_PATH, then beside the project's hedera-harness. */
function findPlaywright() {
  const folders = require.resolve.paths("playwright");
  const harness = folders.map((folder) => path.join(folder, "hedera-harness")).find(fs.existsSync);
  if (harness) folders.push(path.join(harness, "node_modules"), path.dirname(fs.realpathSync(harness)));
  const candidates = folders.flatMap((folder) =>
    ["playwright", "@playwright/test"].map((name) => path.resolve(folder, name)),
  );
  const found = candidates.find((candidate) => fs.existsSync(path.join(candidate, "cli.js")));
  if (!found)
    throw new CannotStart(
      "playwright",
      "Playwright is not installed. Add the package `playwright` to the project's devDependencies.",
    );
  return fs.realpathSync(found);
}

/** Loads Playwright Test from the folder that `findPlaywright` gave. */
function loadPlaywrightTest(folder) {
  const entry = path.join(folder, "test.js");
  return require(fs.existsSync(entry) ? entry : folder);
}

module.exports = { findPlaywright, loadPlaywrightTest };
