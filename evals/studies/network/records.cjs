// The records of the study's testnet. The later network has the same history and more, and other balances and owners.
"use strict";
const kit = require("./kit.cjs");

const ACCOUNTS = Array.from({ length: 10 }, (_, index) => `0.0.${5001 + index}`);
const TOKENS = [
  { id: "0.0.7001", name: "Harbour Credit", symbol: "HRB", decimals: 2, accounts: ACCOUNTS.slice(0, 8) },
  { id: "0.0.7002", name: "Tide Point", symbol: "TIDE", decimals: 6, accounts: ACCOUNTS.slice(2, 6) },
];
const [NEWS, POLLS, COLLECTION, CONTRACT] = ["0.0.8001", "0.0.8002", "0.0.7101", "0.0.9001"];
const REVERT_REASONS = ["Not enough balance", "Sale is closed", "Caller is not the owner"];

const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Returns a revert reason as the mirror node gives it: the call data of `Error(string)`. */
function encodeRevert(reason) {
  const word = (number) => number.toString(16).padStart(64, "0");
  return `0x08c379a0${word(32)}${word(reason.length)}${Buffer.from(reason).toString("hex").padEnd(64, "0")}`;
}

function addBalances(draft, random, isLater) {
  const amount = () => `${random.integer(100, 9000) + (isLater ? 317 : 0)}.${random.integer(11, 99)}`;
  for (const id of ACCOUNTS) {
    kit.makeAccount(draft, { id, balance: amount(), memo: id === ACCOUNTS[8] ? "" : undefined });
  }
  for (const { accounts, ...token } of TOKENS) {
    const holders = accounts.map((account, index) => ({ account, balance: index === 3 ? 0 : amount() }));
    kit.makeToken(draft, { ...token, holders });
  }
}

/** Adds a collection. The first account is its treasury, and a few of its NFTs are burned. */
function addCollection(draft, random, isLater) {
  const nfts = repeat(isLater ? 134 : 121, (index) => ({
    owner: ACCOUNTS[(random.integer(0, 6) + (isLater && index % 3 === 0 ? 1 : 0)) % 7],
    metadata: `Pass ${random.text(2)}`,
  }));
  kit.makeCollection(draft, { id: COLLECTION, name: "Harbour Pass", symbol: "PASS", nfts });
  const { ledger } = draft;
  const burned = ledger.nfts.filter((nft) => nft.serial_number % 40 === 7);
  for (const nft of burned) {
    ledger.holdings.find((held) => held.token_id === COLLECTION && held.account === nft.account_id).balance -= 1n;
    Object.assign(nft, { deleted: true, account_id: null });
  }
  const supply = String(nfts.length - burned.length);
  Object.assign(ledger.token(COLLECTION), { treasury_account_id: ACCOUNTS[0], total_supply: supply });
}

function addCalls(draft, random, isLater) {
  const results = repeat(isLater ? 137 : 118, (index) => ({
    from: random.pick(ACCOUNTS),
    amount: index % 3 === 0 ? undefined : 0,
    error: random.integer(1, 5) === 1 ? encodeRevert(random.pick(REVERT_REASONS)) : undefined,
    daysAgo: 30 - index / 5,
  }));
  kit.makeContract(draft, { id: CONTRACT, results });
}

function addTransfers(draft, random, isLater) {
  for (let daysAgo = 30; daysAgo > (isLater ? 0 : 6); daysAgo--) {
    for (const from of [ACCOUNTS[1], ACCOUNTS[1], ...repeat(8, () => random.pick(ACCOUNTS))]) {
      const to = random.pick(ACCOUNTS.filter((account) => account !== from));
      const result = random.integer(1, 8) === 1 ? "INSUFFICIENT_ACCOUNT_BALANCE" : "SUCCESS";
      kit.makeTransfer(draft, { from, to, daysAgo, result });
    }
    kit.makeTransfer(draft, { from: ACCOUNTS[2], to: ACCOUNTS[4], token: random.pick(TOKENS).id, daysAgo });
  }
}

function addMessages(draft, random, isLater) {
  for (const id of [NEWS, POLLS]) kit.makeTopic(draft, { id, messages: 0 });
  for (let count = 0; count < (isLater ? 125 : 105); count++) {
    const vote = { poll: random.pick(["new-logo", "open-on-sundays"]), choice: random.pick(["yes", "no", "abstain"]) };
    const text = random.integer(1, 9) === 1 ? random.text() : vote;
    kit.makeMessage(draft, { topic: POLLS, payer: random.pick(ACCOUNTS), text });
    if (count % 4 === 0) kit.makeMessage(draft, { topic: NEWS, payer: random.pick(ACCOUNTS) });
  }
}

/** Returns the ledger. Each part has its own random values, so that a longer part does not change the next one. */
function makeLedger(now, isLater) {
  const ledger = new kit.Ledger(BigInt(now) * kit.SECOND);
  for (const add of [addBalances, addCollection, addCalls, addTransfers, addMessages]) {
    const [shape, content, random] = ["shape", "content", "choices"].map((use) => new kit.Random(`${add.name}/${use}`));
    add({ ledger, shape, content }, random, isLater);
  }
  return ledger;
}

module.exports = { makeLedger };
