// Amounts of HBAR and of tokens: in the smallest unit for the mirror node, and as a page shows them for the test.
"use strict";

const HBAR_DECIMALS = 8;

/** Returns `{ units, text, pattern }`. The pattern finds the amount with or without thousands separators. */
function amountFromUnits(units, decimals) {
  const digits = units.toString().padStart(decimals + 1, "0");
  const whole = digits.slice(0, digits.length - decimals);
  const fraction = digits.slice(whole.length).replace(/0+$/, "");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, "[,\\s]?");
  // The pattern has no boundaries, because the text of a table row joins its cells with nothing between them.
  const pattern = new RegExp(fraction ? `${grouped}\\.${fraction}` : grouped);
  return { units, text: fraction ? `${whole}.${fraction}` : whole, pattern };
}

/** Reads an amount that a test gives in whole HBAR or whole tokens, such as 12.5 or "12.5". */
function parseAmount(value, decimals) {
  const [, whole, fraction = ""] = /^(\d+)(?:\.(\d+))?$/.exec(String(value)) ?? [];
  if (whole === undefined || fraction.length > decimals) {
    throw new Error(`The amount ${value} must be a decimal number with at most ${decimals} decimal places.`);
  }
  return amountFromUnits(BigInt(whole + fraction.padEnd(decimals, "0")), decimals);
}

/**
 * Draws an amount with two decimal places. An honest page may round to two places, and a wrong unit moves the point.
 * The number of digits varies, so sorting the amounts as text gives a wrong order.
 */
function randomAmount(random, decimals) {
  const length = random.integer(2, 5);
  const whole = random.integer(10 ** (length - 1), 10 ** length - 1);
  const fraction = `${random.integer(1, 9)}${random.integer(1, 9)}`.slice(0, decimals);
  return parseAmount(fraction ? `${whole}.${fraction}` : whole, decimals);
}

module.exports = { HBAR_DECIMALS, amountFromUnits, parseAmount, randomAmount };
