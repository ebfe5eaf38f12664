// Shortens the text of a Playwright error for the report.
"use strict";

/** Returns the lines with each side of a diff on one line. Otherwise a long expected list hides what was found. */
function withDiffOnTwoLines(lines) {
  const start = lines.findIndex((line) => /^- Expected - \d+$/.test(line));
  if (start < 0) return lines;
  const side = (otherSign) =>
    lines
      .slice(start + 2)
      .filter((line) => !line.startsWith(otherSign))
      .map((line) => line.replace(/^[-+] /, ""))
      .join(" ");
  return [...lines.slice(0, start), `Expected: ${side("+ ")}`, `Received: ${side("- ")}`];
}

/**
 * Returns an error in at most five lines, so that what was expected and what was found are shortened separately.
 * An action names its locator only in the call log, so that line is kept.
 */
function describeError(text) {
  const [message, callLog = ""] = text.replace(/^Error: /, "").split("Call log:");
  const locator = message.includes("Locator:") ? "" : callLog.trim().split("\n")[0];
  const lines = `${message}\n${locator}`
    .split("\n")
    .map((line) => line.trim().replace(/\s+/g, " "))
    .filter((line) => line && !line.startsWith("Timeout:"));
  const parts = withDiffOnTwoLines(lines);
  return [...parts.slice(0, 4), parts.slice(4).join(" | ")]
    .map((line) => line.slice(0, 1000))
    .join("\n")
    .trim();
}

module.exports = { describeError };
