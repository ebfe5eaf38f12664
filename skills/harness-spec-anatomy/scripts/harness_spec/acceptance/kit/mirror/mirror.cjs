// The `mirror` fixture. A test fills it with records and sets its state. It answers every request that leaves the app.
"use strict";
const { setTimeout: sleep } = require("node:timers/promises");
const { decoyOptions, otherContent } = require("./decoy.cjs");
const { UNSUPPORTED_STATUS, errorBody } = require("./errors.cjs");
const { SECOND, toJson } = require("./formats.cjs");
const { Ledger } = require("./ledger.cjs");
const { makeAccount, makeTransfer } = require("./make-accounts.cjs");
const { makeContract } = require("./make-contracts.cjs");
const { makeCollection, makeToken } = require("./make-tokens.cjs");
const { makeMessage, makeTopic } = require("./make-topics.cjs");
const { Random } = require("./random.cjs");
const { answerFromLedger } = require("./routes.cjs");

const MIRROR_HOST = /^(testnet|mainnet|previewnet)(?:-public)?\.mirrornode\.hedera\.com$/;
// Every page of Scaffold HBAR asks this server for the price of HBAR, and logs an error if it gets no answer.
const PRICE_HOST = "api.coingecko.com";
const HEADERS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "*",
  "access-control-allow-methods": "*",
  "cache-control": "no-store",
  "content-type": "application/json; charset=utf-8",
};

class Mirror {
  /** The requests to the mirror node so far: `{ from, method, url, status, unsupported }`. */
  calls = [];
  /** The other outside servers that the app tried to reach. */
  blockedHosts = new Set();
  #seed;
  #testName;
  #draws = 0;
  #ledger;
  #decoyLedger;
  #replies = [];
  #network;
  #state = {};
  #wakeUp = new AbortController();

  /** `now` is the start of the run, in seconds. */
  constructor({ seed, testName, now, decoy = false }) {
    this.#seed = seed;
    this.#testName = testName;
    this.#ledger = new Ledger(BigInt(now) * SECOND);
    if (decoy) this.#decoyLedger = new Ledger(this.#ledger.now);
    this.random = new Random(`${seed}/${testName}`);
  }

  /** Whether the test has given the mirror node anything to serve. */
  get hasRecords() {
    return this.#draws > 0 || this.#replies.length > 0;
  }

  account(options) {
    return this.#make(makeAccount, options);
  }

  transfer(options) {
    return this.#make(makeTransfer, options);
  }

  topic(options) {
    return this.#make(makeTopic, options);
  }

  message(options) {
    return this.#make(makeMessage, options);
  }

  token(options) {
    return this.#make(makeToken, options);
  }

  collection(options) {
    return this.#make(makeCollection, options);
  }

  contract(options) {
    return this.#make(makeContract, options);
  }

  /** Returns a well-formed id that names nothing. */
  missingId() {
    return this.#make(({ ledger, shape }) => ledger.newId(shape));
  }

  /** Keeps the records on one network. Without this call, all three networks have them. */
  only(network) {
    if (!MIRROR_HOST.test(`${network}.mirrornode.hedera.com`)) throw new Error(`There is no network named ${network}.`);
    this.#network = network;
  }

  /** Makes every list empty. Single records are still found. */
  empty() {
    this.#state.empty = true;
  }

  /** Delays every answer by this time, or until `up()`. */
  slow(milliseconds = 3000) {
    this.#state.delay = milliseconds;
  }

  /** Answers every request with an error status. With "unreachable", the connection fails. */
  down(status = 503) {
    this.#state.down = status;
  }

  /** Ends `empty`, `slow` and `down`, and sends the answers that are waiting. */
  up() {
    this.#state = {};
    this.#wakeUp.abort();
    this.#wakeUp = new AbortController();
  }

  /**
   * Sets the answer for a path of the mirror node, a full URL of any server, or a pattern that is tested on the URL.
   * `body` is JSON, a text, or a function that takes `{ method, url, body }` and returns one. The newest reply wins.
   */
  reply(target, body, { status = 200 } = {}) {
    this.#replies.unshift({ matches: urlMatcher(target), body, status });
  }

  /** Returns `{ status, headers, body }` for a request of the app, or null if the connection must fail. */
  async answer({ from, method, url, body }) {
    if (method === "OPTIONS") return { status: 204, headers: HEADERS, body: "" };
    const request = { method, url: new URL(url), body };
    const isMirror = MIRROR_HOST.test(request.url.hostname);
    const reply = await (isMirror ? this.#answerAsMirror(from, request) : this.#answerAsOtherHost(request));
    if (!reply) return null;
    return {
      status: reply.status,
      headers: HEADERS,
      body: typeof reply.body === "string" ? reply.body : toJson(reply.body),
    };
  }

  async #answerAsMirror(from, request) {
    const call = { from, method: request.method, url: request.url.href, status: "waiting", unsupported: false };
    this.calls.push(call);
    if (this.#state.delay) await this.#wait(this.#state.delay);
    const { down, empty } = this.#state;
    if (down) {
      call.status = down;
      return down === "unreachable" ? null : { status: down, body: errorBody("Service unavailable") };
    }
    let reply = await this.#ownReply(request);
    if (!reply) {
      reply = answerFromLedger(this.#ledgerOf(request.url), request.method, request.url, empty);
      call.unsupported = reply.status === UNSUPPORTED_STATUS;
    }
    call.status = reply.status;
    return reply;
  }

  async #answerAsOtherHost(request) {
    const reply = await this.#ownReply(request);
    if (reply) return reply;
    if (request.url.hostname === PRICE_HOST) return { status: 200, body: {} };
    this.blockedHosts.add(request.url.hostname);
    return null;
  }

  async #wait(milliseconds) {
    const longestTimer = 2 ** 31 - 1;
    // The timer rejects when `up()` ends the wait early.
    await sleep(Math.min(milliseconds, longestTimer), undefined, { signal: this.#wakeUp.signal }).catch(() => {});
  }

  async #ownReply(request) {
    const reply = this.#replies.find(({ matches }) => matches(request.url));
    if (!reply) return undefined;
    const body = (typeof reply.body === "function" ? await reply.body(request) : reply.body) ?? "";
    return { status: reply.status, body: this.#decoyLedger && reply.status === 200 ? otherContent(body) : body };
  }

  #ledgerOf(url) {
    const network = MIRROR_HOST.exec(url.hostname)[1];
    if (this.#network && network !== this.#network) return new Ledger(this.#ledger.now);
    return this.#decoyLedger ?? this.#ledger;
  }

  #make(maker, options = {}) {
    this.#draws += 1;
    // A fixed id gets the same data in every test of a run, because an honest app may remember what it has read.
    const seed = `${this.#seed}/${options.id ?? `${this.#testName}/${this.#draws}`}`;
    const draft = (ledger, content) => ({
      ledger,
      shape: new Random(`${seed}/shape`),
      content: new Random(`${seed}/${content}`),
    });
    const made = maker(draft(this.#ledger, "content"), options);
    if (this.#decoyLedger) maker(draft(this.#decoyLedger, "decoy"), decoyOptions(options));
    return made;
  }
}

function urlMatcher(target) {
  if (target instanceof RegExp) return (url) => url.href.search(target) >= 0;
  const wanted = new URL(target, "https://testnet.mirrornode.hedera.com/api/v1/");
  const hasHost = (url) => (URL.canParse(target) ? url.host === wanted.host : MIRROR_HOST.test(url.hostname));
  const hasParameters = (url) =>
    [...wanted.searchParams].every(([name, value]) => url.searchParams.getAll(name).includes(value));
  return (url) => hasHost(url) && url.pathname === wanted.pathname && hasParameters(url);
}

module.exports = { Mirror };
