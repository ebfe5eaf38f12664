// Answers requests for tokens, their balances and NFTs.
"use strict";
const { found, invalid } = require("./errors.cjs");
const { formatTimestamp, parseId, parseInteger } = require("./formats.cjs");
const { column, timeColumn } = require("./query.cjs");
const { BALANCE, accountOrAddress } = require("./routes-accounts.cjs");

const TOKEN = column("token.id", "token_id", parseId);
const SERIAL = column("serialnumber", "serial_number", parseInteger);
const OWNER = column("account.id", "account_id", parseId);

/** Returns the records of one token. The mirror node lists nothing for an unknown token, and does not answer 404. */
function ofToken(ledger, records, id) {
  try {
    const { token_id } = ledger.token(id);
    return records.filter((record) => record.token_id === token_id);
  } catch (error) {
    if (error.status === 404) return [];
    throw error;
  }
}

function listTokens(ledger, query) {
  const type = query.choice("type", ["all", "fungible_common", "non_fungible_unique"]) ?? "all";
  const name = query.params.get("name")?.toLowerCase() ?? "";
  const held = new Set(
    query.filter(ledger.holdings, accountOrAddress(ledger, "account.id")).map((holding) => holding.token_id),
  );
  const tokens = ledger.tokens
    .filter((token) => ["all", token.type.toLowerCase()].includes(type) && token.name.toLowerCase().includes(name))
    .filter((token) => !query.params.has("account.id") || held.has(token.token_id));
  const { rows, links } = query.page(tokens, { key: TOKEN, order: "asc" });
  const summary = ({ admin_key, decimals, metadata, name, symbol, token_id, type }) => ({
    admin_key,
    decimals: Number(decimals),
    metadata,
    name,
    symbol,
    token_id,
    type,
  });
  return { tokens: rows.map(summary), links };
}

function listHolders(ledger, query, id) {
  query.conditions(timeColumn()); // Balances never change here, so every valid time gives the same ones.
  const holdings = query.filter(ofToken(ledger, ledger.holdings, id), BALANCE);
  const { rows, links } = query.page(holdings, { key: accountOrAddress(ledger, "account.id"), order: "desc" });
  const balances = rows.map(({ account, balance, decimals }) => ({ account, balance, decimals }));
  return { timestamp: rows.length > 0 ? formatTimestamp(ledger.now) : null, balances, links };
}

function listAccountTokens(ledger, query, id) {
  const { account } = ledger.account(id);
  const holdings = ledger.holdings.filter((holding) => holding.account === account);
  const { rows, links } = query.page(holdings, { key: TOKEN, order: "asc" });
  const tokens = rows.map(({ token_id, balance, decimals }) => ({
    automatic_association: false,
    balance,
    created_timestamp: ledger.created,
    decimals,
    freeze_status: "NOT_APPLICABLE",
    kyc_status: "NOT_APPLICABLE",
    token_id,
  }));
  return { tokens, links };
}

function listNfts(ledger, query, id) {
  const { rows, links } = query.page(query.filter(ofToken(ledger, ledger.nfts, id), OWNER), {
    key: SERIAL,
    order: "desc",
  });
  return { nfts: rows, links };
}

function getNft(ledger, _query, id, serial) {
  if (parseInteger(serial) === undefined) throw invalid("serialNumber");
  return found(ofToken(ledger, ledger.nfts, id).find((nft) => nft.serial_number === Number(serial)));
}

function listAccountNfts(ledger, query, id) {
  const { account } = ledger.account(id);
  const owned = ledger.nfts.filter((nft) => nft.account_id === account);
  const { rows, links } = query.page(owned, { key: TOKEN, subkey: SERIAL, order: "desc" });
  return { nfts: rows, links };
}

const routes = [
  { path: "tokens", answer: listTokens, takes: "account.id limit name order token.id type", lacks: "publickey" },
  { path: "tokens/*", answer: (ledger, _query, id) => ledger.token(id), takes: "timestamp" },
  {
    path: "tokens/*/balances",
    answer: listHolders,
    takes: "account.balance account.id limit order timestamp",
    lacks: "account.publickey",
  },
  { path: "tokens/*/nfts", answer: listNfts, takes: "account.id limit order serialnumber" },
  { path: "tokens/*/nfts/*", answer: getNft },
  { path: "accounts/*/tokens", answer: listAccountTokens, takes: "limit order token.id" },
  { path: "accounts/*/nfts", answer: listAccountNfts, takes: "limit order serialnumber token.id", lacks: "spender.id" },
];

module.exports = { routes };
