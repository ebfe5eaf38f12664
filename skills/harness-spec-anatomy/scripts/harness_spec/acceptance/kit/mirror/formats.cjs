// How the mirror node writes ids, timestamps, bytes and JSON.
"use strict";
const { randomUUID } = require("node:crypto");

const SECOND = 1_000_000_000n; // in nanoseconds, as all times are here
const DAY = 86_400n * SECOND;

/** Returns the number of an id such as "0.0.7" or "7", or undefined if the text is no id. */
function parseId(text) {
  const match = /^(?:(?:(\d{1,10})\.)?(\d{1,10})\.)?(\d{1,10})$/.exec(text);
  if (!match) return undefined;
  const [shard, realm, number] = match.slice(1).map((part) => BigInt(part ?? 0));
  return (shard << 80n) + (realm << 40n) + number;
}

function parseInteger(text) {
  return /^\d{1,19}$/.test(text) ? BigInt(text) : undefined;
}

function parseTimestamp(text) {
  const match = /^(\d{1,10})(?:\.(\d{1,9}))?$/.exec(text);
  return match ? BigInt(match[1]) * SECOND + BigInt((match[2] ?? "").padEnd(9, "0")) : undefined;
}

function formatTimestamp(time) {
  return `${time / SECOND}.${String(time % SECOND).padStart(9, "0")}`;
}

/** Returns the EVM address that is the id's number in hex, padded with zeros. */
function addressOfId(id) {
  return `0x${parseId(id).toString(16).padStart(40, "0")}`;
}

function base64(text) {
  return Buffer.from(text).toString("base64");
}

/** Writes JSON in which a BigInt is a plain number with all of its digits. */
function toJson(body) {
  const mark = randomUUID();
  const text = JSON.stringify(body, (_key, value) => (typeof value === "bigint" ? mark + value : value));
  return text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

module.exports = { SECOND, DAY, parseId, parseInteger, parseTimestamp, formatTimestamp, addressOfId, base64, toJson };
