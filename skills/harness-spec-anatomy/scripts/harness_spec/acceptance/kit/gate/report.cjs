// Turns a gate's result into text.
"use strict";

// The harness gives the repairing agent the first 1200 characters of stderr.
const MAX_SUMMARY = 1200;
const MIN_PER_FAILURE = 450;
const OUTCOME_TEXTS = {
  skipped: "The test was skipped. A skipped test does not pass.",
  empty: "Nothing was checked. A test needs an expect(), and a file needs a test.",
};

const cut = (text, length) => (text.length > length ? `${text.slice(0, Math.max(0, length - 1))}…` : text);
const isFailure = (test) => !["passed", "not-run"].includes(test.outcome);

/** Shortens a program's output. Stack frames go first, then the middle, because the cause may be at either end. */
function shortenOutput(output, length) {
  const text = output
    .split("\n")
    .filter((line) => line.trim() && !/^\s+at /.test(line))
    .join("\n");
  const half = Math.floor((length - 1) / 2);
  return text.length > length ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
}

function describeCall({ from, method, url, status, unsupported }) {
  const { hostname, pathname, search } = new URL(url);
  const answer = unsupported ? "NOT SUPPORTED by the fake mirror node" : status;
  return `${answer} ${method} ${hostname.split(".")[0]} ${pathname.replace("/api/v1", "")}${search} (${from})`;
}

/** Lists different calls once each, with the unsupported ones first. */
function describeCalls(calls) {
  const sorted = calls.toSorted((a, b) => b.unsupported - a.unsupported);
  return [...new Set(sorted.map(describeCall))].join("; ") || "none";
}

/** Returns the lines that explain a test that did not pass, the most useful first. */
function failureLines(test) {
  const lines = [
    `FAILED ${test.title} (${test.file}${test.line ? `:${test.line}` : ""})`,
    ...(OUTCOME_TEXTS[test.outcome] ?? test.error ?? "").split("\n"),
  ];
  if (test.outcome !== "failed" || !test.calls) return lines;
  lines.push(`Mirror calls: ${describeCalls(test.calls)}`);
  if (test.page) lines.push(`Page: ${test.page}`);
  if (test.pageErrors?.length) lines.push(`Page error: ${test.pageErrors[0]}`);
  return lines;
}

/** Shortens the longest lines until all fit into `room`. */
function fit(lines, room) {
  let longest = room;
  const text = () => lines.map((line) => cut(line, longest)).join("\n");
  while (text().length > room && longest > 10) longest -= 10;
  return text();
}

function headLines(result) {
  const count = (outcome) => result.tests.filter((test) => test.outcome === outcome).length;
  const parts = [`${count("passed")} of ${result.tests.length} tests passed.`];
  if (count("not-run") > 0) parts.push(`${count("not-run")} did not run after the first failures.`);
  if (result.seed) parts.push(`Seed ${result.seed}.`);
  if (result.status === "failed")
    parts.push(`Run again: ${result.seed ? `HARNESS_ACCEPTANCE_SEED=${result.seed} ` : ""}${result.command}`);
  return [parts.join(" "), result.due?.note].filter(Boolean);
}

/** Returns the whole report. */
function fullReport(result) {
  if (result.status === "cannot-start") return `The acceptance tests could not start. ${result.message}`;
  if (result.status === "nothing-due") return `No test is due yet. ${result.due.note ?? ""}`.trim();
  const lines = headLines(result);
  for (const test of result.tests) {
    if (isFailure(test)) lines.push("", ...failureLines(test));
    const unsupported = test.calls?.filter((call) => call.unsupported) ?? [];
    if (test.outcome === "passed" && unsupported.length > 0)
      lines.push(`Note on "${test.title}": ${describeCalls(unsupported)}`);
  }
  const blockedHosts = new Set(result.tests.filter(isFailure).flatMap((test) => test.blockedHosts ?? []));
  if (blockedHosts.size > 0) lines.push("", `Blocked outside servers: ${[...blockedHosts].join(", ")}`);
  if (result.status === "failed" && result.serverLog) lines.push("", `Server log: ${result.serverLog}`);
  return lines.join("\n");
}

/** Returns a report that the harness passes on whole: the first failures in detail, and the others by name. */
function shortReport(result) {
  const full = fullReport(result);
  if (full.length <= MAX_SUMMARY) return full;
  if (result.status !== "failed") return shortenOutput(full, MAX_SUMMARY);
  const failures = result.tests.filter(isFailure);
  const head = headLines(result).join("\n");
  const shown = failures.slice(0, Math.max(1, Math.floor((MAX_SUMMARY - head.length) / MIN_PER_FAILURE)));
  const others = failures.slice(shown.length).map((test) => test.title);
  const tail = others.length > 0 ? [cut(`Also failed: ${others.join("; ")}`, 120)] : [];
  const room = Math.floor((MAX_SUMMARY - [head, ...tail].join("\n").length) / shown.length) - 1;
  return [head, ...shown.map((test) => fit(failureLines(test), room)), ...tail].join("\n");
}

module.exports = { fullReport, shortReport, shortenOutput };
