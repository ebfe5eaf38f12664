// Answers requests for accounts, balances and transactions.
"use strict";
const { found, invalid, notFound } = require("./errors.cjs");
const { formatTimestamp, parseId, parseInteger } = require("./formats.cjs");
const { EVM_ADDRESS } = require("./ledger.cjs");
const { column, timeColumn } = require("./query.cjs");

const ACCOUNT = column("account.id", "account", parseId);
const BALANCE = column("account.balance", "balance", parseInteger);
const TRANSACTION_ID = /^(\d+\.\d+\.\d+)-(\d{1,19})-(\d{1,9})$/;

function tokenBalances(ledger, account) {
  const held = ledger.holdings.filter((holding) => holding.account === account);
  return held.map(({ token_id, balance }) => ({ token_id, balance }));
}

function withTokens(ledger, account) {
  return { ...account, balance: { ...account.balance, tokens: tokenBalances(ledger, account.account) } };
}

/** Returns the account column for filters that take an EVM address as well as an id. */
function accountOrAddress(ledger, name) {
  const numberOf = (text) => {
    const digits = EVM_ADDRESS.exec(text)?.[1].toLowerCase();
    if (!digits) return parseId(text);
    const account = ledger.accounts.find((record) => record.evm_address === `0x${digits}`);
    return account ? parseId(account.account) : BigInt(`0x${digits}`);
  };
  return column(name, name === "from" ? "from" : "account", numberOf);
}

function accountPage(ledger, query, order) {
  const hasBalance = query.matcher(BALANCE);
  const accounts = ledger.accounts.filter((account) => hasBalance(account.balance.balance));
  return query.page(accounts, { key: accountOrAddress(ledger, "account.id"), order });
}

function listAccounts(ledger, query) {
  const { rows, links } = accountPage(ledger, query, "asc");
  const withoutBalance = query.choice("balance", ["true", "false"]) === "false";
  return { accounts: rows.map((row) => (withoutBalance ? { ...row, balance: null } : withTokens(ledger, row))), links };
}

function listBalances(ledger, query) {
  const { rows, links } = accountPage(ledger, query, "desc");
  const balances = rows.map(({ account, balance }) => ({
    account,
    balance: balance.balance,
    tokens: tokenBalances(ledger, account),
  }));
  return { timestamp: formatTimestamp(ledger.now), balances, links };
}

function transactionPage(ledger, query, isWantedAccount) {
  const result = query.choice("result", ["success", "fail"]);
  const direction = query.choice("type", ["credit", "debit"]);
  const names = query.params.getAll("transactiontype").map((name) => name.toUpperCase());
  const isWantedMove = ({ account, amount }) =>
    isWantedAccount(parseId(account)) && (!direction || amount > 0n === (direction === "credit"));
  const transactions = ledger.transactions
    .filter((record) => [...record.transfers, ...record.token_transfers].some(isWantedMove))
    .filter((record) => !result || (record.result === "SUCCESS") === (result === "success"))
    .filter((record) => names.length === 0 || names.includes(record.name));
  const { rows, links } = query.page(transactions, {
    key: timeColumn("consensus_timestamp"),
    order: "desc",
    windowed: true,
  });
  return { transactions: rows, links };
}

function listTransactions(ledger, query) {
  return transactionPage(ledger, query, query.matcher(ACCOUNT));
}

function getAccount(ledger, query, id) {
  const account = withTokens(ledger, ledger.account(id));
  if (query.choice("transactions", ["true", "false"]) === "false")
    return { ...account, transactions: [], links: { next: null } };
  return { ...account, ...transactionPage(ledger, query, (number) => number === parseId(account.account)) };
}

/** Finds a transaction by its id with dashes, or by its 48-byte hash in hex or base64. */
function findTransaction(ledger, text) {
  const [, payer, seconds, nanos] = TRANSACTION_ID.exec(text) ?? [];
  if (payer) {
    const id = `${payer}-${seconds}-${nanos.padStart(9, "0")}`;
    return found(ledger.transactions.find((record) => record.transaction_id === id));
  }
  const hex = /^(?:0x)?([0-9a-f]{96})$/i.exec(text)?.[1];
  if (!hex && !/^[\w+/-]{64}$/.test(text)) throw invalid("transactionId (use the form shard.realm.num-seconds-nanos)");
  const hash = (hex ? Buffer.from(hex, "hex") : Buffer.from(text, "base64")).toString("base64");
  return found(ledger.transactions.find((record) => record.transaction_hash === hash));
}

function getTransaction(ledger, query, id) {
  const transaction = findTransaction(ledger, id);
  const wantsChild = Number(query.params.get("nonce")) > 0 || query.choice("scheduled", ["true", "false"]) === "true";
  if (wantsChild) throw notFound();
  return { transactions: [transaction] };
}

function getExchangeRate(ledger) {
  const timestamp = formatTimestamp(ledger.now);
  const rate = (hours) => ({
    cent_equivalent: 300_000,
    hbar_equivalent: 30_000,
    expiration_time: Number.parseInt(timestamp, 10) + hours * 3600,
  });
  return { current_rate: rate(1), next_rate: rate(2), timestamp };
}

const routes = [
  {
    path: "accounts",
    answer: listAccounts,
    takes: "account.id account.balance balance limit order",
    lacks: "account.publickey",
  },
  { path: "accounts/*", answer: getAccount, takes: "limit order timestamp transactiontype transactions" },
  {
    path: "balances",
    answer: listBalances,
    takes: "account.id account.balance limit order",
    lacks: "account.publickey timestamp",
  },
  {
    path: "transactions",
    answer: listTransactions,
    takes: "account.id limit order timestamp transactiontype result type",
  },
  { path: "transactions/*", answer: getTransaction, takes: "nonce scheduled" },
  { path: "network/exchangerate", answer: getExchangeRate, takes: "timestamp" },
];

module.exports = { routes, BALANCE, accountOrAddress, findTransaction };
