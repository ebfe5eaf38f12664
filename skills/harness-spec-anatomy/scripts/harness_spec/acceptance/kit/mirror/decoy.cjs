// Changes the content that a test wrote itself, so that the decoy serves other content there too.
"use strict";

const CONTENT_OPTIONS = new Set([
  "amount",
  "balance",
  "data",
  "memo",
  "messages",
  "metadata",
  "name",
  "symbol",
  "text",
]);
const ID_OR_PATH = /^(\d+\.\d+\.\d+|\/api\/.*)$/;

const nextInAlphabet = (alphabet) => (character) => alphabet[(alphabet.indexOf(character) + 1) % alphabet.length];
const nextDigit = nextInAlphabet("123456789"); // a 0 becomes 1, and nothing becomes 0
const nextHexDigit = nextInAlphabet("123456789abcdef");

function otherText(text) {
  if (ID_OR_PATH.test(text)) return text;
  if (/^0x[0-9a-f]*$/i.test(text)) return `0x${text.slice(2).replace(/[^0]/g, nextHexDigit)}`;
  return text.replace(/\d/g, nextDigit).replace(/\p{L}/gu, nextInAlphabet("abcdefghijklmnopqrstuvwxyz"));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** Returns a value of the same form with other letters and digits. Keys, ids and paths stay. */
function otherContent(value) {
  if (typeof value === "string") return otherText(value);
  if (typeof value === "number") return Number(String(value).replace(/\d/g, nextDigit));
  if (typeof value === "bigint") return BigInt(String(value).replace(/\d/g, nextDigit));
  if (Array.isArray(value)) return value.map(otherContent);
  return value && typeof value === "object" ? mapValues(value, otherContent) : value;
}

/** Returns a maker's options with other content. Ids, counts and settings stay. */
function decoyOptions(options) {
  if (Array.isArray(options)) return options.map(decoyOptions);
  if (!options || typeof options !== "object" || options instanceof RegExp) return options;
  return mapValues(options, (value, key) => {
    const isCount = key === "messages" && typeof value === "number";
    return CONTENT_OPTIONS.has(key) && !isCount ? otherContent(value) : decoyOptions(value);
  });
}

module.exports = { decoyOptions, otherContent };
