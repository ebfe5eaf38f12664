// Judges secret patterns, and runs the harness's secret scan, in the engine that the harness uses.
// Input: {patterns: [{source, allowed}], scan, harnessFolders, asWritten, milliseconds}.
// Output: one JSON object a line. No match is printed.
"use strict";
const fs = require("fs");
const vm = require("vm");

const READ = /\.(tsx?|jsx?|json|md|ya?ml|env\.example)$/i;
const NEVER_SCANNED = ["node_modules", ".next", ".git", "dist", "artifacts", "cache"];
const HARNESS_FOLDERS = [".harness", ".harness-context", ".harness-skills", ".harness-semantic", ".skill-cache"];
const BATCH_CHARACTERS = 2e6;
const MOST_MATCHES = 50;

const job = JSON.parse(fs.readFileSync(0, "utf8"));
const skipped = new Set([...NEVER_SCANNED, ...(job.harnessFolders ? [] : HARNESS_FOLDERS)]);
const say = (message) => process.stdout.write(JSON.stringify(message) + "\n");

// A timeout of `vm` is the only thing that interrupts a running pattern.
const limited = new vm.Script("task()");
function inTime(task) {
  globalThis.task = task;
  try {
    limited.runInThisContext({ timeout: job.milliseconds });
    return true;
  } catch {
    return false;
  }
}

let live = [];
job.patterns.forEach(({ source, allowed }, index) => {
  try {
    const regex = new RegExp(source, "m");
    let everything = false;
    if (!inTime(() => (everything = ["a\n", "{}\n", "7 \n"].every((text) => regex.test(text))))) say({ index, slow: "" });
    else if (everything && !job.asWritten) say({ index, everything });
    else live.push({ index, regex, allowed: new Set(allowed), matches: 0 });
  } catch (error) {
    say({ index, invalid: error.message.slice(error.message.lastIndexOf(": ") + 2) });
  }
});

let batch = [];
let characters = 0;
let files = 0;

function search(pattern) {
  let current = "";
  const found = [];
  const finished = inTime(() => {
    for (const [path, text] of batch) {
      current = path;
      const at = pattern.allowed.has(path) ? -1 : text.search(pattern.regex);
      if (at >= 0 && pattern.matches++ < MOST_MATCHES) found.push([path, text.slice(0, at).split("\n").length]);
    }
  });
  for (const [path, line] of found) say({ index: pattern.index, path, line });
  if (!finished) say({ index: pattern.index, slow: current });
  return finished;
}

function flush() {
  live = live.filter(search);
  files += batch.length;
  say({ files });
  batch = [];
  characters = 0;
}

const buffer = Buffer.allocUnsafe(1 << 20);
function read(path) {
  const descriptor = fs.openSync(path, "r");
  const size = fs.readSync(descriptor, buffer, 0, buffer.length, 0);
  fs.closeSync(descriptor);
  return size < buffer.length ? buffer.toString("utf8", 0, size) : fs.readFileSync(path, "utf8");
}

function attempt(action, path) {
  try {
    return action(path);
  } catch {
    say({ unread: path });
  }
}

const list = (folder) => fs.readdirSync(folder || ".", { withFileTypes: true });
const folders = job.scan && live.length ? [""] : [];
while (folders.length) {
  const folder = folders.pop();
  for (const entry of attempt(list, folder) || []) {
    if (entry.isDirectory()) {
      if (!skipped.has(entry.name)) folders.push(folder + entry.name + "/");
    } else if (entry.isFile() && READ.test(entry.name)) {
      const text = attempt(read, folder + entry.name) || "";
      batch.push([folder + entry.name, text]);
      if ((characters += text.length + 500) > BATCH_CHARACTERS) flush();
    }
  }
}
if (batch.length) flush();
say({ done: true });
