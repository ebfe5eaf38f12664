// Compiles the contracts, runs the tests that are due with Hardhat's Mocha, and hands back each test's outcome.
"use strict";
const { createRequire } = require("node:module");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { readJob, writeOutcome } = require("../gate/runner.cjs");
const { KIT } = require("../gate/settings.cjs");
const { UNWRITTEN } = require("../gate/unwritten.cjs");

const job = readJob();
// Hardhat's error numbers from 500 to 599 are about getting and starting the compiler.
const isCompilerMissing = (error) => Math.floor(error.number / 100) === 5;
const oneLine = (text) => stripVTControlCharacters(text).trim().replace(/\s+/g, " ").slice(0, 2000);

/** Compiles, and returns the errors as one text, which is empty if there are none. */
async function compile(hre) {
  const messages = [];
  hre.tasks["compile:solidity:log:compilation-errors"].setAction(async ({ output }) => {
    const errors = output.errors?.filter((error) => error.severity === "error") ?? [];
    messages.push(...errors.map((error) => error.formattedMessage));
  });
  try {
    await hre.run("compile", { quiet: true });
    return "";
  } catch (error) {
    if (isCompilerMissing(error)) throw error;
    return oneLine(messages.join("\n") || error.message);
  }
}

function describeTest(test, outcome, error) {
  const file = test.file ?? test.parent.file ?? path.join(KIT, job.files[0]); // a hook at the top has no file
  const line = error?.stack?.split(`${file}:`)[1]?.split(":")[0];
  return {
    file: path.relative(KIT, file),
    line: line && Number(line),
    title: test.titlePath().join(" > "),
    outcome: error?.name === UNWRITTEN ? "unwritten" : outcome,
    error: error && oneLine(error.message),
  };
}

async function runMocha(hre) {
  const tests = [];
  class Reporter {
    constructor(runner) {
      runner.on("pass", (test) => tests.push(describeTest(test, "passed")));
      runner.on("pending", (test) => tests.push(describeTest(test, "skipped")));
      runner.on("fail", (test, error) => tests.push(describeTest(test, "failed", error)));
    }
  }
  // The app's own Mocha options could filter the tests, so none of them is kept.
  hre.config.mocha = { reporter: Reporter, forbidOnly: true, timeout: 120_000 };
  await hre.run("test:run-mocha-tests", { testFiles: job.files.map((file) => path.join(KIT, file)) });
  return tests;
}

async function main() {
  let reason = "hardhat";
  try {
    const hre = createRequire(job.appConfig)("hardhat");
    reason = "compiler";
    const error = await compile(hre);
    if (error)
      return { tests: job.files.map((file) => ({ file, title: "The contracts compile", outcome: "failed", error })) };
    reason = "tests";
    return { tests: await runMocha(hre) };
  } catch (error) {
    return { reason, message: reason === "tests" ? error.stack.split("\n").slice(0, 6).join("\n") : error.message };
  }
}

main().then((outcome) => {
  writeOutcome(outcome);
  process.exit(); // A plugin or a test may have left a timer running.
});
