// Makes accounts and their transactions.
//
// Every maker takes a `draft`: `{ ledger, shape, content }`. It draws ids, counts and times from `shape` and all else
// from `content`. The decoy changes only `content`.
"use strict";
const { HBAR_DECIMALS, amountFromUnits, parseAmount, randomAmount } = require("./amounts.cjs");
const { SECOND, base64, formatTimestamp } = require("./formats.cjs");

const AUTO_RENEW_SECONDS = 7_776_000;
const MORE_THAN_A_PAGE = 130;
const NODE = "0.0.3";

/** Turns a count into that many empty entries. A list stays as it is. */
function entries(countOrList) {
  if (Array.isArray(countOrList)) return countOrList;
  if (!Number.isInteger(countOrList) || countOrList < 0 || countOrList > 5000) {
    throw new Error(`Give a list or a count from 0 to 5000, not ${countOrList}.`);
  }
  return new Array(countOrList).fill(undefined);
}

function givenOrRandomAmount(draft, given, decimals) {
  return given === undefined ? randomAmount(draft.content, decimals) : parseAmount(given, decimals);
}

function makeAccount(
  draft,
  { id: givenId, balance: givenBalance, memo, evmAddress, deleted = false, transactions = 0 },
) {
  const { ledger, shape, content } = draft;
  const id = ledger.newId(shape, givenId);
  const account = {
    id,
    evmAddress: evmAddress?.toLowerCase() ?? `0x${shape.hex(20)}`,
    balance: givenOrRandomAmount(draft, givenBalance, HBAR_DECIMALS),
    memo: memo ?? content.text(),
  };
  ledger.accounts.push({
    account: id,
    alias: null,
    auto_renew_period: AUTO_RENEW_SECONDS,
    balance: { balance: account.balance.units, timestamp: formatTimestamp(ledger.now) },
    created_timestamp: ledger.created,
    decline_reward: false,
    deleted,
    ethereum_nonce: 0,
    evm_address: account.evmAddress,
    expiry_timestamp: null,
    key: { _type: "ECDSA_SECP256K1", key: `02${shape.hex(32)}` },
    max_automatic_token_associations: -1,
    memo: account.memo,
    pending_reward: 0,
    receiver_sig_required: false,
    staked_account_id: null,
    staked_node_id: null,
    stake_period_start: null,
  });
  return { ...account, transactions: entries(transactions).map((entry) => makeTransfer(draft, { to: id, ...entry })) };
}

/** Returns the id of the account `given` (an id or a made account), and makes the account if the ledger lacks it. */
function accountId(draft, given) {
  const id = given?.id ?? given;
  return draft.ledger.accounts.some((record) => record.account === id) ? id : makeAccount(draft, { id }).id;
}

/** Adds a transaction in which `payer` pays the fee. `fields` replace those of the record. */
function addTransaction({ ledger, shape }, payer, time, fields) {
  const fee = BigInt(shape.integer(50_000, 200_000));
  const validStart = formatTimestamp(time - 5n * SECOND);
  const changes = new Map();
  for (const [account, amount] of [[NODE, fee], [payer, -fee], ...(fields.transfers ?? [])]) {
    changes.set(account, (changes.get(account) ?? 0n) + amount);
  }
  const record = {
    batch_key: null,
    bytes: null,
    charged_tx_fee: fee,
    consensus_timestamp: formatTimestamp(time),
    entity_id: null,
    max_custom_fees: [],
    max_fee: "100000000",
    memo_base64: "",
    name: "CRYPTOTRANSFER",
    nft_transfers: [],
    node: NODE,
    nonce: 0,
    parent_consensus_timestamp: null,
    result: "SUCCESS",
    scheduled: false,
    staking_reward_transfers: [],
    token_transfers: [],
    transaction_hash: base64(shape.bytes(48)),
    transaction_id: `${payer}-${validStart.replace(".", "-")}`,
    valid_duration_seconds: "120",
    valid_start_timestamp: validStart,
    ...fields,
    transfers: [...changes].map(([account, amount]) => ({ account, amount, is_approval: false })),
  };
  ledger.transactions.push(record);
  return record;
}

function makeTransfer(
  draft,
  { from, to, amount: givenAmount, token, memo: givenMemo, result = "SUCCESS", type, daysAgo },
) {
  const [sender, receiver] = [accountId(draft, from), accountId(draft, to)];
  const tokenRecord = token && draft.ledger.token(token.id ?? token);
  const amount = givenOrRandomAmount(draft, givenAmount, tokenRecord ? Number(tokenRecord.decimals) : HBAR_DECIMALS);
  const memo = givenMemo ?? draft.content.text();
  const fields = { name: type ?? "CRYPTOTRANSFER", result, memo_base64: base64(memo) };
  const moves = [
    [sender, -amount.units],
    [receiver, amount.units],
  ];
  if (result === "SUCCESS" && tokenRecord) {
    const { token_id } = tokenRecord;
    fields.token_transfers = moves.map(([account, units]) => ({
      token_id,
      account,
      amount: units,
      is_approval: false,
    }));
  } else if (result === "SUCCESS") {
    fields.transfers = moves;
  }
  const record = addTransaction(draft, sender, draft.ledger.nextTime(draft.shape, "transactions", daysAgo), fields);
  return {
    id: record.transaction_id,
    sdkId: `${sender}@${record.valid_start_timestamp}`,
    timestamp: record.consensus_timestamp,
    from: sender,
    to: receiver,
    amount,
    fee: amountFromUnits(record.charged_tx_fee, HBAR_DECIMALS),
    memo,
    result,
  };
}

module.exports = {
  AUTO_RENEW_SECONDS,
  givenOrRandomAmount,
  MORE_THAN_A_PAGE,
  entries,
  accountId,
  addTransaction,
  makeAccount,
  makeTransfer,
};
