// What both gates do: find the tests that are due, have them run, and report with the right exit status.
"use strict";
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { dueIncrements } = require("./due.cjs");
const { fullReport, shortReport } = require("./report.cjs");
const { CannotStart, KIT, readSettings, readSwitch } = require("./settings.cjs");

const EXIT_STATUS = { passed: 0, "nothing-due": 0, failed: 1, "cannot-start": 2 };

async function runDueTests(testKey, runTests, scratch) {
  const settings = readSettings();
  const filesOf = (increments) => increments.map((increment) => increment[testKey]).filter(Boolean);
  if (filesOf(settings.increments).length === 0)
    throw new CannotStart("tests", `No increment in settings.json has a "${testKey}".`);
  const due = dueIncrements(settings.increments);
  const files = filesOf(settings.increments.slice(0, due.last));
  if (files.length === 0) return { status: "nothing-due", due, tests: [] };
  const missing = files.find((file) => !fs.existsSync(path.join(KIT, file)));
  if (missing) throw new CannotStart("tests", `The test file .harness/acceptance/${missing} is missing.`);

  const run = await runTests({ settings, files, scratch });
  const emptyFiles = files.filter((file) => !run.tests.some((test) => test.file === file));
  const tests = [...run.tests, ...emptyFiles.map((file) => ({ file, title: "(no tests)", outcome: "empty" }))];
  return { ...run, due, tests, status: tests.every((test) => test.outcome === "passed") ? "passed" : "failed" };
}

function publish(result) {
  const resultFile = readSwitch("RESULT");
  if (resultFile) fs.writeFileSync(resultFile, `${JSON.stringify(result, null, 2)}\n`);
  const [full, short] = [fullReport(result), shortReport(result)];
  if (EXIT_STATUS[result.status] === 0) return console.log(full);
  if (full !== short) console.log(`${full}\n\nIn short:`);
  console.error(short);
}

/**
 * Runs one gate. `testKey` names the field of an increment that holds its test file.
 * `runTests({ settings, files, scratch })` returns `{ tests }` and whatever else belongs in the result.
 */
async function runGate({ command, testKey, runTests }) {
  let result;
  let scratch;
  try {
    scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "acceptance-")));
    result = await runDueTests(testKey, runTests, scratch);
  } catch (error) {
    const expected = error instanceof CannotStart;
    result = {
      status: "cannot-start",
      reason: expected ? error.reason : "kit",
      message: expected ? error.message : error.stack,
      tests: [],
    };
  } finally {
    if (scratch) fs.rmSync(scratch, { recursive: true, force: true });
  }
  publish({ command, ...result });
  process.exitCode = EXIT_STATUS[result.status];
}

module.exports = { runGate };
