// The parts of the acceptance kit's fake mirror node that the study's network uses.
"use strict";
const FOLDER = "../../../skills/harness-spec-anatomy/scripts/harness_spec/acceptance/kit/mirror";
const MODULES = ["formats", "ledger", "make-accounts", "make-contracts", "make-tokens", "make-topics", "random", "routes"];

module.exports = Object.assign({}, ...MODULES.map((name) => require(`${FOLDER}/${name}.cjs`)));
