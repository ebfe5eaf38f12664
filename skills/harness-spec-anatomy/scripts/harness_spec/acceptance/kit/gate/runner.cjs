// Starts a test runner as a child process, and passes a job to it and a result back.
"use strict";
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { CannotStart } = require("./settings.cjs");

const JOB_VARIABLE = "HARNESS_ACCEPTANCE_JOB";

/** Runs Node with `args`, and returns what the child gave to `writeOutcome`. `reason` is used if it gave nothing. */
async function runChild({ args, cwd, env, job, reason }) {
  const jobFile = path.join(job.scratch, "job.json");
  fs.writeFileSync(jobFile, JSON.stringify(job));
  const logFile = path.join(job.scratch, "runner.log");
  const log = fs.openSync(logFile, "w");
  const child = spawn(process.execPath, args, {
    cwd,
    env: { ...process.env, ...env, [JOB_VARIABLE]: jobFile },
    stdio: ["ignore", log, log],
  });
  fs.closeSync(log);
  let stopped = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      stopped = true;
      child.kill("SIGINT"); // Playwright stops the app's server on this signal only.
    });
  }
  const [status, signal] = await once(child, "exit");
  if (stopped) throw new CannotStart("stopped", "They were stopped before they ended.");
  if (!fs.existsSync(outcomeFile(job))) {
    const output = stripVTControlCharacters(fs.readFileSync(logFile, "utf8"));
    throw new CannotStart(reason, `The test runner ended with ${signal ?? `exit status ${status}`}.\n${output}`.trim());
  }
  const outcome = JSON.parse(fs.readFileSync(outcomeFile(job), "utf8"));
  if (outcome.reason) throw new CannotStart(outcome.reason, outcome.message);
  return outcome;
}

function outcomeFile(job) {
  return path.join(job.scratch, "outcome.json");
}

/** In the child: returns the job. */
function readJob() {
  const file = process.env[JOB_VARIABLE];
  if (!file) throw new Error("Start these tests with run.cjs or run-contracts.cjs in .harness/acceptance.");
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

/** In the child: hands back `{ tests }`, or `{ reason, message }` if the tests could not start. */
function writeOutcome(outcome) {
  fs.writeFileSync(outcomeFile(readJob()), JSON.stringify(outcome));
}

module.exports = { runChild, readJob, writeOutcome };
