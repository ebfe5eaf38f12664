// Chooses and starts the browser.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const { LOCAL_HOSTS } = require("./hosts.cjs");

const NO_BROWSER = "NoBrowser";
// Routing does not see WebSockets or prefetching. With these flags they reach no outside server either.
const OFFLINE_FLAGS = [
  "--no-proxy-server",
  `--host-resolver-rules=MAP * ~NOTFOUND, ${LOCAL_HOSTS.map((host) => `EXCLUDE ${host}`).join(", ")}`,
];

function chromiumsOnPath() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .filter(fs.existsSync);
}

/** Starts Playwright's own browser, else Chrome, else a Chromium on PATH. */
async function launchBrowser(chromium) {
  const { TMPDIR, ...env } = process.env; // Chromium puts a socket there, and does not start if that path is long.
  const choices = [{}, { channel: "chrome" }, ...chromiumsOnPath().map((executablePath) => ({ executablePath }))];
  const problems = [];
  for (const choice of choices) {
    try {
      return await chromium.launch({ ...choice, headless: true, args: OFFLINE_FLAGS, env });
    } catch (error) {
      problems.push(error.message.split("\n")[0]);
    }
  }
  const error = new Error(
    ["No browser starts. To install one, run:", "npx playwright install chromium", ...problems].join("\n"),
  );
  error.name = NO_BROWSER;
  throw error;
}

module.exports = { NO_BROWSER, launchBrowser };
