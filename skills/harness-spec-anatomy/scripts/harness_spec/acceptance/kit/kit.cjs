// What an acceptance test imports: Playwright's `test` and `expect`, with the fixtures `mirror` and `values`.
// harness-spec writes and refreshes the kit in this folder. Only the test files belong to the recipe's author.
"use strict";
const { unwritten } = require("./gate/unwritten.cjs");
const { isAppRunner, skippedTests } = require("./web/app-runner.cjs");

const { test, expect, values } = isAppRunner ? skippedTests() : require("./web/fixtures.cjs");

module.exports = { test, expect, values, unwritten };
