// With the switch FIRST_FAILURE, leaves out the rest of a test file once one of its tests has failed.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { readJob } = require("../gate/runner.cjs");

const AFTER_FAILURE = "An earlier test in this file failed.";

/** The failure is noted in a file, because Playwright starts a new worker after it. */
async function firstFailureFixture({ playwright: _playwright }, use, testInfo) {
  const job = readJob();
  const marker = path.join(job.scratch, `failed-${path.basename(testInfo.file)}`);
  testInfo.skip(job.firstFailure && fs.existsSync(marker), AFTER_FAILURE);
  await use();
  if (testInfo.status !== testInfo.expectedStatus) fs.writeFileSync(marker, "");
}

module.exports = { AFTER_FAILURE, firstFailureFixture };
