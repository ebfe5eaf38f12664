// Answers requests for contracts, their results and their logs.
"use strict";
const { MirrorError, found, invalid, unsupported } = require("./errors.cjs");
const { DAY, parseId, parseInteger, parseTimestamp } = require("./formats.cjs");
const { column, timeColumn } = require("./query.cjs");
const { accountOrAddress, findTransaction } = require("./routes-accounts.cjs");

const parseHex = (text) => (/^(0x)?[0-9a-f]{1,96}$/i.test(text) ? BigInt(`0x${text.replace(/^0x/i, "")}`) : undefined);

const TIME = timeColumn("timestamp");
const BLOCK = column("block.number", "block_number", (text) =>
  text.startsWith("0x") ? parseHex(text) : parseInteger(text),
);
const HASH = column("transaction.hash", "transaction_hash", parseHex);
const INDEX = column("index", "index", parseInteger);
const TOPICS = [0, 1, 2, 3].map((place) => ({
  name: `topic${place}`,
  parse: parseHex,
  of: (log) => parseHex(log.topics[place] ?? ""),
}));
const MAX_TOPIC_SEARCH = 7n * DAY;

/** Returns the results of one contract, or of all contracts if `id` is undefined. */
function resultsOf(ledger, id) {
  if (id === undefined) return ledger.results;
  const { contract_id } = ledger.contract(id);
  return ledger.results.filter((result) => result.contract_id === contract_id);
}

function listContracts(ledger, query) {
  const { rows, links } = query.page(ledger.contracts, {
    key: column("contract.id", "contract_id", parseId),
    order: "desc",
  });
  return { contracts: rows.map(({ bytecode, runtime_bytecode, ...contract }) => contract), links };
}

function requireTinybars(query) {
  if (query.choice("hbar", ["true", "false"]) === "false") throw unsupported("hbar=false");
}

function listResults(ledger, query, id) {
  requireTinybars(query);
  const results = query.filter(resultsOf(ledger, id), accountOrAddress(ledger, "from"), BLOCK);
  const { rows, links } = query.page(results, { key: TIME, order: "desc", windowed: true });
  return { results: rows.map(({ logs, state_changes, ...result }) => result), links };
}

function getResult(ledger, query, hashOrId) {
  requireTinybars(query);
  if (/^(0x)?[0-9a-f]{64}$/i.test(hashOrId)) {
    return found(ledger.results.find((result) => parseHex(result.hash) === parseHex(hashOrId)));
  }
  const { consensus_timestamp } = findTransaction(ledger, hashOrId);
  return found(ledger.results.find((result) => result.timestamp === consensus_timestamp));
}

function getResultAt(ledger, query, id, timestamp) {
  requireTinybars(query);
  const time = parseTimestamp(timestamp);
  if (time === undefined) throw invalid("timestamp");
  return found(resultsOf(ledger, id).find((result) => TIME.of(result) === time));
}

function requireShortRangeForTopics(query) {
  if (!TOPICS.some(({ name }) => query.params.has(name)) || query.params.has(HASH.name)) return;
  const { from, to } = query.timeRange();
  if (from === undefined || to === undefined || to - from > MAX_TOPIC_SEARCH) {
    throw new MirrorError(400, "Cannot search topics without a timestamp range of at most 7 days");
  }
}

function listLogs(ledger, query, id) {
  requireShortRangeForTopics(query);
  const logs = resultsOf(ledger, id).flatMap((result) =>
    result.logs.map((log) => ({
      ...log,
      block_hash: result.block_hash,
      block_number: result.block_number,
      root_contract_id: result.contract_id,
      timestamp: result.timestamp,
      transaction_hash: result.hash,
      transaction_index: result.transaction_index,
    })),
  );
  const windowed = !query.params.has(HASH.name);
  const { rows, links } = query.page(query.filter(logs, HASH, ...TOPICS), {
    key: TIME,
    subkey: INDEX,
    order: "desc",
    windowed,
  });
  return { logs: rows, links };
}

const RESULT_FILTERS = {
  takes: "block.number from hbar internal limit order timestamp",
  lacks: "block.hash transaction.index",
};
const LOG_FILTERS = "index limit order timestamp topic0 topic1 topic2 topic3";

const routes = [
  { path: "contracts", answer: listContracts, takes: "contract.id limit order" },
  { path: "contracts/results", answer: listResults, ...RESULT_FILTERS },
  { path: "contracts/results/logs", answer: listLogs, takes: `${LOG_FILTERS} transaction.hash` },
  { path: "contracts/results/*", answer: getResult, takes: "hbar nonce" },
  { path: "contracts/*", answer: (ledger, _query, id) => ledger.contract(id), takes: "timestamp" },
  { path: "contracts/*/results", answer: listResults, ...RESULT_FILTERS },
  { path: "contracts/*/results/logs", answer: listLogs, takes: LOG_FILTERS },
  { path: "contracts/*/results/*", answer: getResultAt, takes: "hbar" },
];

module.exports = { routes };
