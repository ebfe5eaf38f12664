// Playwright's configuration, made from the job that run.cjs wrote.
"use strict";
const path = require("node:path");
const { readJob } = require("../gate/runner.cjs");
const { KIT, ROOT } = require("../gate/settings.cjs");

const job = readJob();
const escapeRegExp = (text) => text.replace(/[^\w/]/g, "\\$&");
// A proxy on this machine would carry requests past the fake mirror node.
const noProxy = Object.keys(process.env)
  .filter((name) => /^(https?|all)_proxy$/i.test(name))
  .map((name) => [name, ""]);

module.exports = {
  testDir: KIT,
  testMatch: job.files.map((file) => new RegExp(`/acceptance/${escapeRegExp(file)}$`)),
  outputDir: path.join(job.scratch, "output"),
  reporter: [[path.join(__dirname, "reporter.cjs")]],
  build: { external: ["**/acceptance/{gate,mirror,web}/*.cjs"] }, // plain JavaScript needs no compiling
  workers: 1, // the app has one server, and it sees one mirror node at a time
  retries: 0,
  forbidOnly: true,
  maxFailures: job.maxFailures,
  timeout: 60_000 + 2 * job.waitMs,
  expect: { timeout: job.waitMs },
  use: {
    baseURL: `http://localhost:${job.port}`,
    actionTimeout: job.waitMs,
    locale: "en-US",
    timezoneId: "UTC",
    serviceWorkers: "block",
  },
  webServer: {
    command: job.sketch ? "node .harness/acceptance/web/sketch-server.cjs" : job.server.command,
    cwd: ROOT,
    port: job.port,
    timeout: job.server?.timeoutMs ?? 120_000,
    stdout: "pipe",
    stderr: "pipe",
    env: {
      ...Object.fromEntries(noProxy),
      PORT: String(job.port),
      NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(path.join(__dirname, "preload.cjs"))}`,
      NEXT_TELEMETRY_DISABLED: "1",
      // This turns off the caches of Next.js for fetched data and prerendered pages. So a test sees its own records,
      // and no made-up record stays in .next for a later stage to show.
      NEXT_PRIVATE_TEST_PROXY: "true",
    },
  },
};
