// What a contract test imports: the app's own Hardhat, ethers and Chai, the brief's values, and random inputs.
"use strict";
const { createRequire } = require("node:module");
const { readJob } = require("./gate/runner.cjs");
const { unwritten } = require("./gate/unwritten.cjs");
const { Random } = require("./mirror/random.cjs");

const job = readJob();
const requireFromApp = createRequire(job.appConfig);
const hre = requireFromApp("hardhat");
const { ethers } = hre;
const { expect } = requireFromApp("chai");
const random = new Random(job.seed);

/** Returns a funded account with a random address. A fake knows the addresses of Hardhat's own accounts. */
async function newSigner() {
  const signer = await ethers.getImpersonatedSigner(`0x${random.hex(20)}`);
  await ethers.provider.send("hardhat_setBalance", [signer.address, ethers.toQuantity(10n ** 30n)]);
  return signer;
}

module.exports = { hre, ethers, expect, values: job.values, random, newSigner, unwritten };
