// Reads settings.json, which harness-spec writes, and the switches in the environment.
"use strict";
const { randomBytes } = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

const KIT = path.resolve(__dirname, "..");
const ROOT = path.resolve(KIT, "..", "..");

/** The tests could not be run. `reason` is one word for programs, and the message is for people. */
class CannotStart extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

/** Returns a file's text, without a byte order mark and with LF line ends. */
function readText(file) {
  return new TextDecoder().decode(fs.readFileSync(file)).replaceAll("\r\n", "\n");
}

function readSettings() {
  const file = path.join(KIT, "settings.json");
  try {
    const settings = JSON.parse(readText(file));
    if (!Array.isArray(settings.increments) || settings.increments.length === 0)
      throw new Error("it lists no increments");
    return { values: {}, ...settings };
  } catch (error) {
    throw new CannotStart("settings", `Cannot use ${file}: ${error.message}`);
  }
}

/** Returns the value of HARNESS_ACCEPTANCE_<name>, or undefined if it is not set or empty. */
function readSwitch(name) {
  return process.env[`HARNESS_ACCEPTANCE_${name}`] || undefined;
}

/** Returns the seed that the user gave, or else a new one. */
function chooseSeed() {
  return readSwitch("SEED") ?? randomBytes(4).toString("hex");
}

/** Returns the full path of the sketch that stands in for the app, or undefined if there is none. */
function sketchFile(switchName) {
  const file = readSwitch(switchName);
  if (file && !fs.existsSync(file)) throw new CannotStart("sketch", `The sketch ${file} does not exist.`);
  return file && path.resolve(file);
}

module.exports = { KIT, ROOT, CannotStart, readText, readSettings, chooseSeed, readSwitch, sketchFile };
