// The records of one test, kept in the form in which the mirror node sends them.
"use strict";
const { found, invalid } = require("./errors.cjs");
const { DAY, SECOND, addressOfId, formatTimestamp, parseId } = require("./formats.cjs");

const EVM_ADDRESS = /^(?:\d+\.){0,2}(?:0x)?([0-9a-f]{40})$/i;
const ALIAS = /^(?:\d+\.){0,2}[A-Z2-7]{40,}$/;

class Ledger {
  accounts = [];
  topics = [];
  messages = [];
  tokens = [];
  holdings = []; // { account, token_id, balance, decimals }
  nfts = [];
  transactions = [];
  contracts = [];
  results = []; // each with its `logs`
  #ids = new Set();
  #steps = new Map();

  /** `now` is the start of the run, in nanoseconds. */
  constructor(now) {
    this.now = now;
    this.created = formatTimestamp(now - 900n * DAY);
  }

  /** Returns `given`, or else draws an unused id. Drawn ids have one length, so that none is a part of another. */
  newId(random, given) {
    if (given !== undefined && !/^0\.0\.\d{1,10}$/.test(given))
      throw new Error(`The id ${given} must look like 0.0.1234.`);
    if (this.#ids.has(given)) throw new Error(`This test has already made ${given}.`);
    let id = given;
    while (id === undefined || this.#ids.has(id)) id = `0.0.${random.integer(1_000_000, 9_999_999)}`;
    this.#ids.add(id);
    return id;
  }

  /** Returns the time of the next event of `owner`. Events start a day ago, or `daysAgo`, and are seconds apart. */
  nextTime(random, owner, daysAgo = 1) {
    const step = this.#steps.get(owner) ?? 0n;
    this.#steps.set(owner, step + 1n);
    const start = this.now - BigInt(Math.round(daysAgo * 86_400)) * SECOND;
    return start + step * 2n * SECOND + BigInt(random.integer(100_000_000, 999_999_999));
  }

  account(text) {
    if (ALIAS.test(text)) return found(this.accounts.find((account) => account.alias === text));
    return findEntity(this.accounts, "account", text);
  }

  contract(text) {
    return findEntity(this.contracts, "contract_id", text);
  }

  topic(text) {
    if (parseId(text) === undefined) throw invalid("topic.id");
    return findEntity(this.topics, "topic_id", text);
  }

  token(text) {
    const address = EVM_ADDRESS.exec(text)?.[1];
    if (address && !address.startsWith("0".repeat(24))) throw invalid("tokenId");
    return findEntity(this.tokens, "token_id", text);
  }
}

/** Finds a record by id or EVM address. Throws a 400 if `text` is neither, and a 404 if there is no such record. */
function findEntity(records, idField, text) {
  const digits = EVM_ADDRESS.exec(text)?.[1].toLowerCase();
  if (digits) {
    const addresses = (record) => [record.evm_address, addressOfId(record[idField])];
    return found(records.find((record) => addresses(record).includes(`0x${digits}`)));
  }
  const number = parseId(text);
  if (number === undefined) throw invalid(idField);
  return found(records.find((record) => parseId(record[idField]) === number));
}

module.exports = { Ledger, EVM_ADDRESS };
