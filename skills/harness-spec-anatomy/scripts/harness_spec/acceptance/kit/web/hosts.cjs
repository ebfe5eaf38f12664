// Which hosts are this machine, and where the app's server finds the fake for all others.
"use strict";
const path = require("node:path");

const LOCAL_HOSTS = ["localhost", "127.0.0.1", "::1", "0.0.0.0", "::"];

function isLocal(host) {
  return LOCAL_HOSTS.includes(host.toLowerCase().replace(/^\[|\]$/g, ""));
}

/** Returns the file that holds the fake's port. The port changes, as Playwright starts a new worker after a failure. */
function portFile(job) {
  return path.join(job.scratch, "mirror-port");
}

module.exports = { LOCAL_HOSTS, isLocal, portFile };
