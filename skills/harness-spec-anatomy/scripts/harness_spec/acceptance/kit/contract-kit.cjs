// What a contract test imports: the app's own Hardhat, ethers and Chai, and the brief's values.
"use strict";
const { createRequire } = require("node:module");
const { readJob } = require("./gate/runner.cjs");
const { unwritten } = require("./gate/unwritten.cjs");

const job = readJob();
const requireFromApp = createRequire(job.appConfig);
const hre = requireFromApp("hardhat");

module.exports = { hre, ethers: hre.ethers, expect: requireFromApp("chai").expect, values: job.values, unwritten };
