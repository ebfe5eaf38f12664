// Makes fungible tokens with their holders, and NFT collections.
"use strict";
const { amountFromUnits, randomAmount } = require("./amounts.cjs");
const { base64, parseId } = require("./formats.cjs");
const {
  AUTO_RENEW_SECONDS,
  MORE_THAN_A_PAGE,
  accountId,
  entries,
  givenOrRandomAmount,
} = require("./make-accounts.cjs");

// None of these is a number that an app would assume, such as 2, 6, 8 or 18.
const UNUSUAL_DECIMALS = [3, 4, 5, 7];
const KEYS = [
  "admin_key",
  "fee_schedule_key",
  "freeze_key",
  "kyc_key",
  "metadata_key",
  "pause_key",
  "supply_key",
  "wipe_key",
];

const largestFirst = (a, b) => Number(b.units - a.units);

function addToken(
  draft,
  { id, type, decimals, supply, treasury },
  { name: givenName, symbol: givenSymbol, deleted = false },
) {
  const { ledger, content } = draft;
  const name = givenName ?? content.text(2);
  const symbol = givenSymbol ?? content.text(1).toUpperCase();
  ledger.tokens.push({
    ...Object.fromEntries(KEYS.map((key) => [key, null])),
    auto_renew_account: null,
    auto_renew_period: AUTO_RENEW_SECONDS,
    created_timestamp: ledger.created,
    custom_fees: {
      created_timestamp: ledger.created,
      fixed_fees: [],
      [type === "FUNGIBLE_COMMON" ? "fractional_fees" : "royalty_fees"]: [],
    },
    decimals: String(decimals),
    deleted,
    expiry_timestamp: null,
    freeze_default: false,
    initial_supply: "0",
    max_supply: "0",
    memo: "",
    metadata: "",
    modified_timestamp: ledger.created,
    name,
    pause_status: "NOT_APPLICABLE",
    supply_type: "INFINITE",
    symbol,
    token_id: id,
    total_supply: String(supply),
    treasury_account_id: accountId(draft, treasury),
    type,
  });
  return { id, name, symbol, decimals, supply: amountFromUnits(supply, decimals) };
}

/**
 * Draws holders with different balances. The mirror node lists holders by account id, so the two largest balances go
 * near opposite ends of that list. One page, in either order, then misses one of them.
 */
function randomHolders(draft, count, decimals) {
  const accounts = entries(count).map(() => accountId(draft));
  const byId = accounts.toSorted((a, b) => Number(parseId(a) - parseId(b)));
  const ranked = new Set([byId[1], byId.at(-2), ...accounts].filter(Boolean));
  const balances = new Map();
  while (balances.size < count) {
    const balance = randomAmount(draft.content, decimals);
    balances.set(balance.text, balance);
  }
  const sorted = [...balances.values()].sort(largestFirst);
  return [...ranked].map((account, rank) => ({ account, balance: sorted[rank] }));
}

function givenHolders(draft, list, decimals) {
  const holders = list.map(({ account, balance }) => ({
    account: accountId(draft, account),
    balance: givenOrRandomAmount(draft, balance, decimals),
  }));
  return holders.sort((a, b) => largestFirst(a.balance, b.balance));
}

function makeToken(
  draft,
  { id: givenId, holders: wanted = MORE_THAN_A_PAGE, decimals: givenDecimals, name, symbol, deleted },
) {
  const id = draft.ledger.newId(draft.shape, givenId);
  const decimals = givenDecimals ?? draft.shape.pick(UNUSUAL_DECIMALS);
  const holders = (Array.isArray(wanted) ? givenHolders : randomHolders)(draft, wanted, decimals);
  for (const { account, balance } of holders) {
    draft.ledger.holdings.push({ account, token_id: id, balance: balance.units, decimals });
  }
  const supply = holders.reduce((sum, holder) => sum + holder.balance.units, 0n);
  const facts = { id, type: "FUNGIBLE_COMMON", decimals, supply, treasury: holders[0]?.account };
  return { ...addToken(draft, facts, { name, symbol, deleted }), holders };
}

function makeCollection(draft, { id: givenId, nfts: wanted = MORE_THAN_A_PAGE, owner, name, symbol, deleted }) {
  const { ledger, shape, content } = draft;
  const id = ledger.newId(shape, givenId);
  const nfts = entries(wanted).map((entry, index) => {
    const metadata = entry?.metadata ?? content.text();
    return {
      serial: index + 1,
      owner: accountId(draft, entry?.owner ?? owner),
      metadata: typeof metadata === "string" ? metadata : JSON.stringify(metadata),
    };
  });
  const counts = new Map();
  for (const nft of nfts) {
    counts.set(nft.owner, (counts.get(nft.owner) ?? 0n) + 1n);
    ledger.nfts.push({
      account_id: nft.owner,
      created_timestamp: ledger.created,
      delegating_spender: null,
      deleted: false,
      metadata: base64(nft.metadata),
      modified_timestamp: ledger.created,
      serial_number: nft.serial,
      spender: null,
      token_id: id,
    });
  }
  for (const [account, balance] of counts) ledger.holdings.push({ account, token_id: id, balance, decimals: 0 });
  const facts = { id, type: "NON_FUNGIBLE_UNIQUE", decimals: 0, supply: BigInt(nfts.length) };
  return { ...addToken(draft, facts, { name, symbol, deleted }), nfts };
}

module.exports = { makeToken, makeCollection };
