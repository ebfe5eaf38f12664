// Decides which increments are due. During a run, they are the current one and those before it. Otherwise all are due.
"use strict";
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { CannotStart, ROOT, readSwitch, readText } = require("./settings.cjs");

const CONTEXT = path.join(ROOT, ".harness", "runtime", "context");
const RUNS = path.join(ROOT, ".harness", "runs");
// A run rewrites its status after every attempt. One that has been silent for this long was killed.
const MAX_SILENCE_MS = 12 * 60 * 60 * 1000;

const changedAt = (file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const textOrNothing = (file) => (fs.existsSync(file) ? readText(file).trim() : undefined);

/** Reads a record of the harness. One that is missing or half written says nothing. */
function readRecord(file) {
  try {
    return JSON.parse(readText(file)) ?? {};
  } catch {
    return {};
  }
}

/**
 * Tells whether the copy of the PRD is from a run that is over.
 * In doubt the answer is no, because a test that runs too early fails a paid run.
 */
function isLeftOver() {
  const copiedAt = Math.max(changedAt(CONTEXT), changedAt(path.join(CONTEXT, "prd.md")));
  const statusFiles = (fs.existsSync(RUNS) ? fs.readdirSync(RUNS) : []).map((name) =>
    path.join(RUNS, name, "status.json"),
  );
  const status = statusFiles.filter(fs.existsSync).sort((a, b) => changedAt(b) - changedAt(a))[0];
  const statusAt = status ? changedAt(status) : 0;
  if (Date.now() - Math.max(copiedAt, statusAt) > MAX_SILENCE_MS) return true;
  if (!status) return false;
  if (["finished", "cleanup_complete"].includes(readRecord(status).phase)) return statusAt > copiedAt;
  const runBranch = readRecord(path.join(path.dirname(status), "session.json")).branch;
  const branch = spawnSync("git", ["branch", "--show-current"], { cwd: ROOT, encoding: "utf8" }).stdout?.trim();
  return Boolean(runBranch && branch && runBranch !== branch);
}

/** Returns the number of the increment whose PRD the harness copied, or 0 if that cannot be told. */
function currentIncrement(increments) {
  const files = increments.map(({ prd }) => path.resolve(ROOT, prd));
  const copy = textOrNothing(path.join(CONTEXT, "prd.md"));
  const sameText = files.filter((file) => copy !== undefined && textOrNothing(file) === copy);
  // The manifest decides if the agent has edited a PRD, or if two PRDs have the same text.
  const source = readRecord(path.join(CONTEXT, "manifest.json")).prd?.sourcePath;
  return files.indexOf(sameText.length === 1 ? sameText[0] : source) + 1;
}

/** Returns `{ last, basis, note }`: the last increment that is due, how that was decided, and what to tell the user. */
function dueIncrements(increments) {
  const all = increments.length;
  const chosen = readSwitch("INCREMENT");
  if (chosen) {
    const last = chosen === "all" ? all : Number(chosen);
    if (Number.isInteger(last) && last >= 1 && last <= all) return { last, basis: "chosen" };
    throw new CannotStart("settings", `HARNESS_ACCEPTANCE_INCREMENT must be "all" or a number from 1 to ${all}.`);
  }
  if (!fs.existsSync(CONTEXT)) return { last: all, basis: "no-run" };
  if (isLeftOver())
    return {
      last: all,
      basis: "left-over",
      note: ".harness/runtime is left over from an old run, so all tests are due.",
    };
  const current = currentIncrement(increments);
  if (current === 0)
    return {
      last: 1,
      basis: "unknown",
      note: "The run's increment cannot be told, so only the first increment's tests are due.",
    };
  const note = `Later tests are not due: .harness/runtime shows a run at increment ${current} of ${all}.`;
  return { last: current, basis: "run", note: current < all ? note : undefined };
}

module.exports = { dueIncrements };
