// Playwright's `test` with the fixtures `mirror` and `values`, and a browser that uses the fake mirror node.
"use strict";
const { readJob } = require("../gate/runner.cjs");
const { Mirror } = require("../mirror/mirror.cjs");
const { launchBrowser } = require("./browser.cjs");
const { loadPlaywrightTest } = require("./find-playwright.cjs");
const { firstFailureFixture } = require("./first-failure.cjs");
const { Gateway } = require("./gateway.cjs");
const { describePage, prepareContext } = require("./pages.cjs");

const job = readJob();
const playwrightTest = loadPlaywrightTest(job.playwright);

async function gatewayFixture({ playwright: _playwright }, use) {
  const gateway = new Gateway();
  await gateway.open(job);
  await use(gateway);
  gateway.close();
}

/** Gives a browser whose contexts all use the fake, also those that a test opens for a second user. */
async function browserFixture({ playwright, gateway }, use) {
  const browser = await launchBrowser(playwright.chromium);
  const newContext = browser.newContext.bind(browser);
  browser.newContext = async (options) => {
    const context = await newContext(options);
    await gateway.attach(context);
    await prepareContext(context);
    return context;
  };
  await use(browser);
  await browser.close();
}

/** Gives each test a new mirror. Afterwards it records what the app did, for the report. */
async function mirrorFixture({ gateway, context }, use, testInfo) {
  const mirror = new Mirror({ seed: job.seed, testName: testInfo.titlePath.join("/"), now: job.now, decoy: job.decoy });
  const pageErrors = [];
  context.on("weberror", (webError) => pageErrors.push(webError.error().message));
  gateway.mirror = mirror;
  await use(mirror);
  const page = testInfo.status === "passed" ? undefined : await describePage(context.pages().at(-1));
  const used = { hasRecords: mirror.hasRecords, hasRandomInput: mirror.random.wasUsed };
  const seen = { calls: mirror.calls, blockedHosts: [...mirror.blockedHosts], pageErrors, page, ...used };
  await testInfo.attach("acceptance", { body: JSON.stringify(seen), contentType: "application/json" });
  gateway.mirror = undefined;
  mirror.up();
}

const test = playwrightTest.test.extend({
  firstFailure: [firstFailureFixture, { auto: true }],
  gateway: [gatewayFixture, { scope: "worker" }],
  browser: [browserFixture, { scope: "worker", timeout: 120_000 }],
  mirror: [mirrorFixture, { auto: true }],
  values: job.values,
});

module.exports = { test, expect: playwrightTest.expect, values: job.values };
