// The gate `acceptance`. Run it from the project's root, after the build:  node .harness/acceptance/run.cjs
// Exit status: 0 passed, 1 a test did not pass, 2 the tests could not start.
"use strict";
const { once } = require("node:events");
const net = require("node:net");
const path = require("node:path");
const { runGate } = require("./gate/gate.cjs");
const { runChild } = require("./gate/runner.cjs");
const { CannotStart, ROOT, chooseSeed, readSwitch, sketchFile } = require("./gate/settings.cjs");
const { findPlaywright } = require("./web/find-playwright.cjs");

// An honest page may try a failed request again for a while. React Query does so for 7 seconds.
const APP_WAIT_MS = 15_000;
const SKETCH_WAIT_MS = 4000;

async function freePort() {
  const server = net.createServer().listen(0);
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function runTests({ settings, files, scratch }) {
  const sketch = sketchFile("SKETCH");
  if (!sketch && !settings.server?.command) throw new CannotStart("settings", "settings.json has no server command.");
  const playwright = findPlaywright();
  const job = {
    scratch,
    files,
    sketch,
    playwright,
    server: settings.server,
    values: settings.values,
    port: await freePort(),
    seed: chooseSeed(),
    now: Math.floor(Date.now() / 1000),
    decoy: readSwitch("DECOY") === "1",
    firstFailure: readSwitch("FIRST_FAILURE") === "1",
    waitMs: Number(readSwitch("WAIT_MS")) || (sketch ? SKETCH_WAIT_MS : APP_WAIT_MS),
    // The short report has room for about three failures, and each one takes the whole wait.
    maxFailures: readSwitch("RESULT") ? 0 : 3,
  };
  const args = [
    path.join(playwright, "cli.js"),
    "test",
    "--pass-with-no-tests",
    "--config",
    path.join(__dirname, "web", "playwright.config.cjs"),
  ];
  const outcome = await runChild({ args, cwd: ROOT, job, reason: "playwright" });
  return { seed: job.seed, decoy: job.decoy, ...outcome };
}

runGate({ command: "node .harness/acceptance/run.cjs", testKey: "test", runTests });
