// Finds the route of a request to the mirror node, and returns its answer.
//
// A route has a `path`, in which `*` is one segment, and an `answer(ledger, query, ...segments)`. `takes` lists its
// parameters. `lacks` lists those that the real mirror node takes and the fake does not. The first match wins.
"use strict";
const { unescape: decodeSegment } = require("node:querystring");
const { MirrorError, errorBody, unsupported } = require("./errors.cjs");
const { Query } = require("./query.cjs");

const ROUTES = [
  ...require("./routes-accounts.cjs").routes,
  ...require("./routes-topics.cjs").routes,
  ...require("./routes-tokens.cjs").routes,
  ...require("./routes-contracts.cjs").routes,
].map((route) => ({ ...route, pattern: new RegExp(`^/api/v1/${route.path.replaceAll("*", "([^/]+)")}/?$`) }));

function answerRoute(ledger, method, url, empty) {
  const route = ROUTES.find(({ pattern }) => pattern.test(url.pathname));
  if (!route || !["GET", "HEAD"].includes(method)) throw unsupported(`${method} ${url.pathname}`);
  const query = new Query(url, { now: ledger.now, empty });
  query.allow(route.takes?.split(" ") ?? [], route.lacks?.split(" ") ?? []);
  const segments = route.pattern.exec(url.pathname).slice(1);
  return route.answer(ledger, query, ...segments.map((segment) => decodeSegment(segment)));
}

/** Returns `{ status, body }`. With `empty`, every list is empty. */
function answerFromLedger(ledger, method, url, empty) {
  try {
    return { status: 200, body: answerRoute(ledger, method, url, empty) };
  } catch (error) {
    if (!(error instanceof MirrorError)) throw error;
    return { status: error.status, body: errorBody(error.message) };
  }
}

module.exports = { answerFromLedger };
