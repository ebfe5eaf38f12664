// Loaded into the app's server by NODE_OPTIONS. Sends every connection to an outside server to the fake instead.
// It works on sockets, so it covers fetch, node:https and the libraries that are built on them.
"use strict";
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");
const tls = require("node:tls");
const { readJob } = require("../gate/runner.cjs");
const { isLocal, portFile } = require("./hosts.cjs");

const job = readJob();
const realConnect = net.Socket.prototype.connect;
const realTlsConnect = tls.connect;

/** Returns the outside host that the arguments of `connect` name, or undefined, and their callback. */
function readArguments(args) {
  const list = args.flat(); // net.connect passes its arguments on as one list
  const options = list.find((argument) => argument && typeof argument === "object") ?? {};
  const host = typeof list[1] === "string" ? list[1] : options.host;
  const isOutside = host && !options.path && !options.socket && !isLocal(host);
  return { host: isOutside ? host : undefined, callback: list.find((argument) => typeof argument === "function") };
}

function connectToFake(socket, host) {
  let port;
  try {
    port = Number(fs.readFileSync(portFile(job), "utf8"));
  } catch {
    const message = `${host} is out of reach, because no acceptance test is running`;
    socket.connecting = true; // so that writes wait for the error
    setImmediate(() => socket.destroy(Object.assign(new Error(message), { code: "ECONNREFUSED" })));
    return socket;
  }
  return realConnect.call(socket, { host: "127.0.0.1", port });
}

net.Socket.prototype.connect = function connect(...args) {
  const { host, callback } = readArguments(args);
  if (!host) return realConnect.apply(this, args);
  if (callback) this.once("connect", callback);
  return connectToFake(this, host);
};

// The fake speaks plain HTTP, so the caller gets a plain socket that announces itself as a TLS socket does.
tls.connect = function connect(...args) {
  const { host, callback } = readArguments(args);
  if (!host) return realTlsConnect.apply(this, args);
  const socket = Object.assign(new net.Socket(), { encrypted: true, authorized: true });
  if (callback) socket.once("secureConnect", callback);
  socket.once("connect", () => socket.emit("secureConnect"));
  return connectToFake(socket, host);
};

syncBuiltinESMExports();
