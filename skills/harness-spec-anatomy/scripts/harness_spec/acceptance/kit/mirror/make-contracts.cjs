// Makes contracts with their results and logs.
"use strict";
const { HBAR_DECIMALS } = require("./amounts.cjs");
const { SECOND, addressOfId, formatTimestamp } = require("./formats.cjs");
const {
  AUTO_RENEW_SECONDS,
  MORE_THAN_A_PAGE,
  accountId,
  addTransaction,
  entries,
  givenOrRandomAmount,
} = require("./make-accounts.cjs");

/** Writes a number or a hex value, such as an address, as one 32-byte word of an event. */
function word(value) {
  return BigInt(value).toString(16).padStart(64, "0");
}

function makeContract(draft, { id: givenId, evmAddress: givenAddress, results = MORE_THAN_A_PAGE, deleted = false }) {
  const { ledger, shape } = draft;
  const id = ledger.newId(shape, givenId);
  const evmAddress = givenAddress?.toLowerCase() ?? `0x${shape.hex(20)}`;
  ledger.contracts.push({
    admin_key: null,
    auto_renew_account: null,
    auto_renew_period: AUTO_RENEW_SECONDS,
    bytecode: "0x",
    contract_id: id,
    created_timestamp: ledger.created,
    deleted,
    evm_address: evmAddress,
    expiration_timestamp: null,
    file_id: null,
    max_automatic_token_associations: 0,
    memo: "",
    nonce: 1,
    obtainer_id: null,
    permanent_removal: null,
    proxy_account_id: null,
    runtime_bytecode: `0x${shape.hex(32)}`,
    timestamp: { from: ledger.created, to: null },
  });
  const contract = { id, evmAddress };
  return { ...contract, results: entries(results).map((entry) => makeResult(draft, contract, entry ?? {})) };
}

/** `topics` is a list of words. `data` is a list of words too, or one hex text that is already encoded. */
function makeLog({ content }, { topics = [`0x${content.hex(32)}`], data = [content.integer(100_000, 999_999)] } = {}) {
  return {
    topics: topics.map((topic) => `0x${word(topic)}`),
    data: Array.isArray(data) ? `0x${data.map(word).join("")}` : data,
  };
}

function makeResult(
  draft,
  contract,
  { from, amount: givenAmount, error, logs: wanted = error ? 0 : 1, input, daysAgo },
) {
  const { ledger, shape, content } = draft;
  const caller = accountId(draft, from);
  const amount = givenOrRandomAmount(draft, givenAmount, HBAR_DECIMALS);
  const time = ledger.nextTime(shape, "transactions", daysAgo);
  const result = error ? "CONTRACT_REVERT_EXECUTED" : "SUCCESS";
  const payment = [
    [caller, -amount.units],
    [contract.id, amount.units],
  ];
  addTransaction(draft, caller, time, {
    name: "ETHEREUMTRANSACTION",
    entity_id: contract.id,
    result,
    transfers: error ? [] : payment,
  });
  const logs = entries(wanted).map((entry) => makeLog(draft, entry));
  const source = { address: contract.evmAddress, bloom: "0x", contract_id: contract.id };
  const made = {
    hash: `0x${shape.hex(32)}`,
    timestamp: formatTimestamp(time),
    gasUsed: content.integer(21_000, 399_999),
  };
  ledger.results.push({
    ...source,
    amount: amount.units,
    block_hash: `0x${shape.hex(48)}`,
    block_number: time / (2n * SECOND),
    call_result: "0x",
    chain_id: "0x128",
    created_contract_ids: [],
    error_message: error ?? null,
    from: addressOfId(caller),
    function_parameters: input ?? `0x${content.hex(4)}`,
    gas_consumed: made.gasUsed,
    gas_limit: 400_000,
    gas_price: "0x47",
    gas_used: made.gasUsed,
    hash: made.hash,
    logs: logs.map((log, index) => ({ ...source, ...log, index })),
    nonce: 0,
    result,
    state_changes: [],
    status: error ? "0x0" : "0x1",
    timestamp: made.timestamp,
    to: addressOfId(contract.id),
    transaction_index: 0,
    type: 2,
  });
  return { ...made, from: caller, amount, result, logs };
}

module.exports = { makeContract };
