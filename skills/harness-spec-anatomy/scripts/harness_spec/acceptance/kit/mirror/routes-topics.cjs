// Answers requests for topics and their messages.
"use strict";
const { found, invalid } = require("./errors.cjs");
const { parseInteger } = require("./formats.cjs");
const { column, timeColumn } = require("./query.cjs");

const SEQUENCE = column("sequencenumber", "sequence_number", parseInteger);
const TIME = timeColumn("consensus_timestamp");

function messagesOf(ledger, id) {
  const { topic_id } = ledger.topic(id);
  return ledger.messages.filter((message) => message.topic_id === topic_id);
}

function listMessages(ledger, query, id) {
  const encoding = query.choice("encoding", ["base64", "utf8", "utf-8"]) ?? "base64";
  const { rows, links } = query.page(query.filter(messagesOf(ledger, id), SEQUENCE), { key: TIME, order: "asc" });
  return {
    messages: rows.map((row) => ({ ...row, message: Buffer.from(row.message, "base64").toString(encoding) })),
    links,
  };
}

function findMessage(messages, { name, parse, of }, text) {
  const value = parse(text);
  if (value === undefined) throw invalid(name);
  return found(messages.find((message) => of(message) === value));
}

const routes = [
  { path: "topics/messages/*", answer: (ledger, _query, time) => findMessage(ledger.messages, TIME, time) },
  { path: "topics/*", answer: (ledger, _query, id) => ledger.topic(id) },
  { path: "topics/*/messages", answer: listMessages, takes: "encoding limit order sequencenumber timestamp" },
  {
    path: "topics/*/messages/*",
    answer: (ledger, _query, id, number) => findMessage(messagesOf(ledger, id), SEQUENCE, number),
  },
];

module.exports = { routes };
