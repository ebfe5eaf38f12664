// Answers for every host in hosts.json. Run `node server.cjs earlier|later` in the folder that has the certificate.
"use strict";
const fs = require("node:fs");
const https = require("node:https");
const { text } = require("node:stream/consumers");
const kit = require("./kit.cjs");
const { makeLedger } = require("./records.cjs");

const HEADERS = { "access-control-allow-origin": "*", "access-control-allow-headers": "*", "cache-control": "no-store" };
const RELAY_RESULTS = { eth_chainId: "0x128", eth_blockNumber: "0x1", eth_getBalance: "0x0", eth_getLogs: [] };

const age = process.argv[2];
const testnet = makeLedger(Number(fs.readFileSync("started-at", "utf8")), age === "later");

function answerAsMirror(method, url) {
  const ledger = url.hostname.startsWith("testnet.") ? testnet : new kit.Ledger(testnet.now);
  const reply = kit.answerFromLedger(ledger, method, url, false);
  for (const rate of [reply.body.current_rate, reply.body.next_rate].filter(Boolean)) {
    rate.cent_equivalent = age === "later" ? 263_412 : 218_907;
  }
  if (reply.status === 501) console.log(`not supported: ${url}`);
  return reply;
}

/** Answers as a JSON-RPC relay on which no contract is deployed. */
function answerAsRelay(calls) {
  const answer = ({ id, method }) => ({ jsonrpc: "2.0", id, result: RELAY_RESULTS[method] ?? "0x" });
  return { status: 200, body: Array.isArray(calls) ? calls.map(answer) : answer(calls) };
}

async function answer(request) {
  const url = new URL(`https://${request.headers.host}${request.url}`);
  if (request.method === "OPTIONS") return { status: 200, body: {} };
  if (url.hostname.endsWith(".mirrornode.hedera.com")) return answerAsMirror(request.method, url);
  if (url.hostname.endsWith(".hashio.io")) return answerAsRelay(JSON.parse(await text(request)));
  // Scaffold HBAR calls the other hosts on every page, and logs an error if one does not answer.
  return { status: 200, body: { features: [], data: [], allowedOrigins: [] } };
}

async function respond(request, response) {
  const { status, body } = await answer(request);
  const type = request.headers["sec-fetch-dest"] === "style" ? "text/css" : "application/json; charset=utf-8";
  response.writeHead(status, { ...HEADERS, "content-type": type }).end(kit.toJson(body));
}

const certificate = { key: fs.readFileSync("key.pem"), cert: fs.readFileSync("cert.pem") };
https
  .createServer(certificate, (request, response) => respond(request, response).catch(() => response.destroy()))
  .listen(443, "127.0.0.1", () => {
    fs.writeFileSync(`${age}.process-id`, String(process.pid));
    console.log("Local: https://127.0.0.1:443/");
  });
