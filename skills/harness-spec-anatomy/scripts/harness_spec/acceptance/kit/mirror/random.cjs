// Random values that the same seed gives again.
"use strict";
const { createHash } = require("node:crypto");

class Random {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  get wasUsed() {
    return this.#draws > 0;
  }

  bytes(length) {
    this.#draws += 1;
    return createHash("shake256", { outputLength: length }).update(`${this.#seed}#${this.#draws}`).digest();
  }

  hex(byteCount) {
    return this.bytes(byteCount).toString("hex");
  }

  /** Returns a whole number from `min` to `max`, both included. */
  integer(min, max) {
    return min + (this.bytes(6).readUIntBE(0, 6) % (max - min + 1));
  }

  /** The same as `integer`, as a BigInt. Use it for amounts and for ranges of more than 2 ** 48 values. */
  bigint(min, max) {
    return BigInt(min) + (BigInt(`0x${this.hex(40)}`) % (BigInt(max) - BigInt(min) + 1n));
  }

  pick(choices) {
    return choices[this.integer(0, choices.length - 1)];
  }

  /** Returns made-up words. They are short, so that a page does not cut them, and have no digits. */
  text(wordCount = 3) {
    const syllable = () => this.pick("bdfgklmnprstvz") + this.pick("aeiou");
    return Array.from({ length: wordCount }, () => syllable() + syllable() + syllable()).join(" ");
  }
}

module.exports = { Random };
