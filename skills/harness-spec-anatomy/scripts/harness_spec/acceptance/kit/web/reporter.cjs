// A Playwright reporter that hands each test's outcome back to run.cjs.
"use strict";
const path = require("node:path");
const { stripVTControlCharacters } = require("node:util");
const { shortenOutput } = require("../gate/report.cjs");
const { writeOutcome } = require("../gate/runner.cjs");
const { KIT } = require("../gate/settings.cjs");
const { UNWRITTEN } = require("../gate/unwritten.cjs");
const { NO_BROWSER } = require("./browser.cjs");
const { describeError } = require("./error-text.cjs");
const { AFTER_FAILURE } = require("./first-failure.cjs");

const MAX_KEPT_LOG = 100_000;
const MAX_SHOWN_LOG = 800;

const hasExpect = (steps) => steps.some((step) => step.category === "expect" || hasExpect(step.steps));
const errorNamed = (result, name) => result?.errors.find((error) => error.message?.startsWith(`${name}:`));
const plain = (error) => stripVTControlCharacters(error.message ?? error.value ?? "");

function outcomeOf(test, result) {
  if (errorNamed(result, UNWRITTEN)) return "unwritten";
  if (test.annotations.some(({ description }) => description === AFTER_FAILURE)) return "not-run";
  if (test.expectedStatus !== "passed") return "skipped"; // test.skip, test.fixme or test.fail
  if (!result || ["skipped", "interrupted"].includes(result.status)) return "not-run";
  if (result.status !== "passed") return "failed";
  return hasExpect(result.steps) ? "passed" : "empty";
}

function describeTest(test) {
  const result = test.results.at(-1);
  const [, , file, ...titles] = test.titlePath();
  const error = result?.errors.at(0);
  const failedAt = error?.location?.file === test.location.file ? error.location : test.location;
  const seen = result?.attachments.find((attachment) => attachment.name === "acceptance");
  return {
    file,
    line: failedAt.line,
    title: titles.join(" > "),
    outcome: outcomeOf(test, result),
    error: error && describeError(plain(error)),
    ...(seen && JSON.parse(seen.body)),
  };
}

class Reporter {
  #tests = [];
  #errors = [];
  #serverLog = "";

  printsToStdio() {
    return true; // otherwise Playwright adds a reporter of its own
  }

  onBegin(_config, suite) {
    this.#tests = suite.allTests();
  }

  onError(error) {
    this.#errors.push(error);
  }

  onStdOut(chunk, test) {
    if (test) return;
    const text = stripVTControlCharacters(String(chunk)).replaceAll("[WebServer] ", "");
    this.#serverLog = (this.#serverLog + text).slice(-MAX_KEPT_LOG);
  }

  onStdErr(chunk, test) {
    this.onStdOut(chunk, test);
  }

  onEnd() {
    const serverLog = shortenOutput(this.#serverLog, MAX_SHOWN_LOG).trim();
    writeOutcome(this.#startProblem(serverLog) ?? { tests: this.#tests.map(describeTest), serverLog });
  }

  #startProblem(serverLog) {
    const noBrowser = this.#tests.map((test) => errorNamed(test.results[0], NO_BROWSER)).find(Boolean);
    if (noBrowser) return { reason: "browser", message: plain(noBrowser).replace(`${NO_BROWSER}: `, "") };
    const [error] = this.#errors;
    if (!error) return undefined;
    const { file, line } = error.location ?? {};
    const inTests = file?.startsWith(KIT)
      ? { reason: "tests", message: `${path.basename(file)}:${line}: ${plain(error)}` }
      : undefined;
    if (this.#tests.some((test) => test.results.length > 0)) {
      // Once tests have run, an error outside them matters only if no test shows a failure.
      if (this.#tests.some((test) => !test.ok())) return undefined;
      return inTests ?? { reason: "playwright", message: plain(error) };
    }
    if (inTests) return inTests;
    if (!plain(error).includes("webServer")) return { reason: "tests", message: plain(error) };
    const printed = serverLog ? `It printed:\n${serverLog}` : "It printed nothing. Is the app built?";
    return {
      reason: "server",
      message: `The app's server did not listen on the port in PORT. ${printed}\n${plain(error)}`,
    };
  }
}

module.exports = Reporter;
