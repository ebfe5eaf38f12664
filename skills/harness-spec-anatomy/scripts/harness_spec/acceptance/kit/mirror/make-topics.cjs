// Makes topics and their messages.
"use strict";
const { base64, formatTimestamp } = require("./formats.cjs");
const { AUTO_RENEW_SECONDS, MORE_THAN_A_PAGE, accountId, addTransaction, entries } = require("./make-accounts.cjs");

function makeTopic(draft, { id: givenId, messages = MORE_THAN_A_PAGE, memo: givenMemo, deleted = false }) {
  const { ledger, shape, content } = draft;
  const id = ledger.newId(shape, givenId);
  const memo = givenMemo ?? content.text();
  ledger.topics.push({
    admin_key: null,
    auto_renew_account: null,
    auto_renew_period: AUTO_RENEW_SECONDS,
    created_timestamp: ledger.created,
    custom_fees: { created_timestamp: ledger.created, fixed_fees: [] },
    deleted,
    fee_exempt_key_list: [],
    fee_schedule_key: null,
    memo,
    submit_key: null,
    timestamp: { from: ledger.created, to: null },
    topic_id: id,
  });
  return { id, memo, messages: entries(messages).map((text) => makeMessage(draft, { topic: id, text })) };
}

/** Adds one message to a topic. A `text` that is not a string is sent as JSON. */
function makeMessage(draft, { topic, text: given, payer: givenPayer }) {
  const { ledger, shape, content } = draft;
  const { topic_id } = ledger.topic(topic?.id ?? topic);
  const value = given ?? content.text();
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const payer = accountId(draft, givenPayer);
  const sequence = ledger.messages.filter((message) => message.topic_id === topic_id).length + 1;
  const time = ledger.nextTime(shape, topic_id);
  const transaction = addTransaction(draft, payer, time, { name: "CONSENSUSSUBMITMESSAGE", entity_id: topic_id });
  const initial = {
    account_id: payer,
    nonce: 0,
    scheduled: false,
    transaction_valid_start: transaction.valid_start_timestamp,
  };
  ledger.messages.push({
    chunk_info: { initial_transaction_id: initial, number: 1, total: 1 },
    consensus_timestamp: formatTimestamp(time),
    message: base64(text),
    payer_account_id: payer,
    running_hash: base64(content.bytes(48)),
    running_hash_version: 3,
    sequence_number: sequence,
    topic_id,
  });
  return { sequence, text, payer, timestamp: formatTimestamp(time) };
}

module.exports = { makeTopic, makeMessage };
