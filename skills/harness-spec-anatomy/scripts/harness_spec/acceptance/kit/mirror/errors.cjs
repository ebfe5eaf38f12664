// The errors with which the fake mirror node answers.
"use strict";

const UNSUPPORTED_STATUS = 501;

class MirrorError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const errorBody = (message) => ({ _status: { messages: [{ message }] } });
const notFound = () => new MirrorError(404, "Not found");
const invalid = (parameter) => new MirrorError(400, `Invalid parameter: ${parameter}`);
const unsupported = (what) => new MirrorError(UNSUPPORTED_STATUS, `The fake mirror node does not support ${what}`);

/** Returns `record`, or throws a 404 if there is none. */
function found(record) {
  if (!record) throw notFound();
  return record;
}

module.exports = { UNSUPPORTED_STATUS, MirrorError, errorBody, notFound, invalid, unsupported, found };
