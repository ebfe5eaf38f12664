// Opens each route in a browser, in the steps and with the waits of the harness's SMOKE, and says what it saw.
// Input: the path of a JSON job (see browser.py). Output: one JSON object a line.
"use strict";
const fs = require("fs");
const path = require("path");
const { createRequire } = require("module");

const MAX_ERRORS = 50; // for one route
const UNREACHED = /net::ERR_(NAME_|CONNECTION_|INTERNET_|ADDRESS_|NETWORK_|TIMED_OUT|TUNNEL_|PROXY_|DNS_|CERT_AUTHORITY)/;
const TURNED_AWAY = /status of (407|429|502|503|504)\b/;

const job = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const say = (message) => process.stdout.write("\n" + JSON.stringify(message) + "\n");
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const firstLine = (error) => String(error.message).split("\n")[0].slice(0, 2000);

function findPlaywright() {
  for (const folder of job.folders) {
    for (const name of ["playwright", "playwright-core", "@playwright/test"]) {
      try {
        return createRequire(path.join(folder, "index.js"))(name); // this also searches NODE_PATH
      } catch {}
    }
  }
}

async function launch({ chromium }) {
  // The browser's own files go when the proof does. Its folder is relative, as a socket's path must be short.
  process.env.TMPDIR = job.scratch;
  process.chdir(job.scratch);
  const env = { ...process.env, TMPDIR: "." };
  const own = job.fullBrowser ? [{ executablePath: chromium.executablePath() }, { channel: "chrome" }] : [{}];
  // The harness tries only `own`. The others still show what the pages do.
  const others = job.browsers.map((executablePath) => [{ executablePath }, executablePath]);
  if (job.fullBrowser) others.push([{}, "Playwright's headless shell"]);
  let trouble;
  for (const [options, standIn] of [...own.map((options) => [options, ""]), ...others]) {
    try {
      return { browser: await chromium.launch({ headless: true, env, ...options }), standIn };
    } catch (error) {
      trouble = firstLine(error);
    }
  }
  return { trouble };
}

function serverIsAlive() {
  try {
    return process.kill(job.server, 0);
  } catch {
    return false;
  }
}

async function waitForText(page) {
  const deadline = Date.now() + Math.max(0, job.hydrationTimeoutMs);
  for (let text = ""; ; await sleep(250)) {
    if (!serverIsAlive()) throw new Error("the server exited while the page was loading");
    try {
      text = (await page.locator("body").innerText({ timeout: 1750 })).trim();
      if (text.length >= job.minBodyTextLength) return { rendered: true, characters: text.length };
    } catch {}
    if (Date.now() >= deadline) return { rendered: false, characters: text.length };
  }
}

// The other host whose silence a console error reports, or "".
function unreachedHost(message) {
  const text = message.text();
  if (!UNREACHED.test(text) && !TURNED_AWAY.test(text)) return "";
  try {
    const { host } = new URL(/^WebSocket connection to '([^']+)'/.exec(text)?.[1] ?? message.location().url);
    return host === new URL(job.origin).host ? "" : host;
  } catch {
    return "";
  }
}

// The error status of /favicon.ico, or 0. A full browser asks for it unless the page names another icon.
async function iconStatus(page) {
  try {
    const named = await page.locator('link[rel~="icon" i]').evaluateAll((links) => links.map((link) => link.href));
    if (named.length && !named.includes(`${job.origin}/favicon.ico`)) return 0;
    const response = await page.request.get(new URL("/favicon.ico", page.url()).href, { timeout: job.timeoutMs });
    return response.status() >= 400 ? response.status() : 0;
  } catch {
    return 0;
  }
}

async function visit(page, route) {
  const seen = { rendered: false, errors: [], forbidden: [] };
  const listen = (message) => {
    if (message.type() !== "error" || seen.errors.length >= MAX_ERRORS) return;
    // The browser's own request for the icon ends at no fixed time, so `iconStatus` asks for it instead.
    if (message.location().url === `${job.origin}/favicon.ico`) return;
    seen.errors.push([message.text().slice(0, 4000), unreachedHost(message)]);
  };
  const address = new URL(route.replace(/^\//, ""), `${job.origin}/`).toString();
  let from = Date.now();
  page.on("console", listen);
  try {
    const response = await page.goto(address, { waitUntil: "domcontentloaded", timeout: job.timeoutMs });
    seen.status = response?.status() ?? null;
    seen.load_seconds = (Date.now() - from) / 1000;
    await page.waitForLoadState("load", { timeout: Math.min(job.timeoutMs, 15000) }).catch(() => {});
    from = Date.now();
    Object.assign(seen, await waitForText(page));
    seen.render_seconds = (Date.now() - from) / 1000;
  } catch (error) {
    seen.trouble = firstLine(error);
    seen.timed_out = error.name === "TimeoutError";
    seen.load_seconds ??= (Date.now() - from) / 1000;
  } finally {
    page.off("console", listen);
  }
  for (const text of job.forbidden) {
    if (await page.getByText(text, { exact: false }).count()) seen.forbidden.push(text);
  }
  return seen;
}

async function main() {
  const playwright = findPlaywright();
  if (!playwright) return say({ lacks: "playwright" });
  const { browser, standIn, trouble } = await launch(playwright);
  if (!browser) return say({ lacks: "browser", trouble });
  say({ browser: standIn, version: browser.version() });
  try {
    const page = await (await browser.newContext()).newPage();
    let asksForIcon = job.fullBrowser;
    for (const route of job.routes) {
      const seen = await visit(page, route);
      if (asksForIcon && seen.rendered && seen.status < 400) seen.icon_status = await iconStatus(page);
      if (seen.icon_status) asksForIcon = false; // a browser remembers a missing icon
      say({ visit: seen });
    }
  } catch (error) {
    say({ trouble: firstLine(error) });
  } finally {
    await browser.close().catch(() => {});
  }
}

main();
