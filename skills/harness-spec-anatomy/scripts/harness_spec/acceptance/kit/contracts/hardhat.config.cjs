// The app's Hardhat config, changed so that nothing is forked and nothing is written into the project.
"use strict";
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { readJob } = require("../gate/runner.cjs");

const job = readJob();
const requireFromApp = createRequire(job.appConfig);
const { subtask } = requireFromApp("hardhat/config");
const { TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD } = requireFromApp("hardhat/builtin-tasks/task-names");

if (job.appConfig.endsWith("ts")) requireFromApp("ts-node").register({ transpileOnly: true });
const loaded = requireFromApp(job.appConfig);
const app = loaded.default ?? loaded;
const { forking, ...network } = app.networks?.hardhat ?? {};

// Use npm's solc if it has the wanted version. Otherwise Hardhat downloads the compiler, as it always does.
subtask(TASK_COMPILE_SOLIDITY_GET_SOLC_BUILD, async ({ solcVersion }, _hre, runSuper) => {
  const manifests = job.packageFolders.map((folder) => path.join(folder, "solc", "package.json")).filter(fs.existsSync);
  const manifest = manifests.find((file) => require(file).version === solcVersion);
  if (!manifest) return runSuper();
  return {
    compilerPath: path.join(path.dirname(manifest), "soljson.js"),
    isSolcJs: true,
    version: solcVersion,
    longVersion: solcVersion,
  };
});

module.exports = {
  ...app,
  defaultNetwork: "hardhat",
  networks: { hardhat: network },
  paths: {
    ...app.paths,
    ...(job.sketchRoot
      ? { root: job.sketchRoot, sources: "contracts" }
      : { root: path.resolve(job.folder, app.paths?.root ?? ".") }),
    artifacts: path.join(job.scratch, "artifacts"),
    cache: path.join(job.scratch, "cache"),
  },
  typechain: { outDir: path.join(job.scratch, "typechain"), dontOverrideCompile: true },
  gasReporter: { enabled: false },
};
