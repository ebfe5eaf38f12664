// The gate `acceptance-contracts`. Run it from the project's root:  node .harness/acceptance/run-contracts.cjs
// Exit status: 0 passed, 1 the contracts do not compile or a test did not pass, 2 the tests could not start.
"use strict";
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { runGate } = require("./gate/gate.cjs");
const { runChild } = require("./gate/runner.cjs");
const { CannotStart, ROOT, chooseSeed, sketchFile } = require("./gate/settings.cjs");

const CONFIG_NAMES = ["ts", "cts", "cjs", "js"].map((extension) => `hardhat.config.${extension}`);

function requireHardhat2(packageFolders, folder) {
  const manifest = packageFolders.map((packages) => path.join(packages, "hardhat", "package.json")).find(fs.existsSync);
  if (!manifest)
    throw new CannotStart("hardhat", `Hardhat is not installed in ${folder}. Install the project's packages first.`);
  const { version } = require(manifest);
  if (!version.startsWith("2."))
    throw new CannotStart("hardhat", `The kit needs Hardhat 2, and the project has ${version}.`);
}

/** Makes a Hardhat project that holds only the sketch, and can import the same packages as the app's contracts. */
function makeSketchProject(scratch, sketch, packageFolders) {
  let root = scratch;
  for (const packages of packageFolders.toReversed()) {
    root = path.join(root, "project");
    fs.mkdirSync(root);
    fs.symlinkSync(packages, path.join(root, "node_modules"), "junction");
  }
  fs.mkdirSync(path.join(root, "contracts"));
  fs.copyFileSync(sketch, path.join(root, "contracts", `${path.parse(sketch).name}.sol`));
  return root;
}

async function runTests({ settings, files, scratch }) {
  const folder = path.resolve(ROOT, settings.contracts?.folder ?? ".");
  const appConfig = CONFIG_NAMES.map((name) => path.join(folder, name)).find(fs.existsSync);
  if (!appConfig) throw new CannotStart("hardhat", `There is no Hardhat config in ${folder}.`);
  const packageFolders = createRequire(appConfig).resolve.paths("hardhat").filter(fs.existsSync);
  requireHardhat2(packageFolders, folder);
  const sketch = sketchFile("CONTRACT_SKETCH");
  const sketchRoot = sketch && makeSketchProject(scratch, sketch, packageFolders);
  const seed = chooseSeed();
  const outcome = await runChild({
    args: [path.join(__dirname, "contracts", "run-hardhat.cjs")],
    cwd: folder,
    env: {
      HARDHAT_CONFIG: path.join(__dirname, "contracts", "hardhat.config.cjs"),
      HARDHAT_NETWORK: "hardhat",
      NODE_PATH: packageFolders.join(path.delimiter), // so that a test can require the workspace's packages
    },
    job: { scratch, files, folder, appConfig, sketchRoot, packageFolders, seed, values: settings.values },
    reason: "hardhat",
  });
  return { seed, ...outcome };
}

runGate({ command: "node .harness/acceptance/run-contracts.cjs", testKey: "contractTest", runTests });
