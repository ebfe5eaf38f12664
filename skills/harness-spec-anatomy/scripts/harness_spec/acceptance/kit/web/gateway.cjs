// Hands the requests that leave the browser or the app's server to the mirror of the test that is running.
"use strict";
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const { text } = require("node:stream/consumers");
const { isLocal, portFile } = require("./hosts.cjs");

class Gateway {
  /** The mirror of the running test. Between tests there is none, and every request fails. */
  mirror;
  #server = http.createServer((request, response) => this.#answerServer(request, response));
  #portFile;

  async open(job) {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.#portFile = portFile(job);
    fs.writeFileSync(`${this.#portFile}.new`, String(this.#server.address().port));
    fs.renameSync(`${this.#portFile}.new`, this.#portFile);
  }

  close() {
    fs.rmSync(this.#portFile);
    this.#server.close();
    this.#server.closeAllConnections();
  }

  /** Routes the outside requests of a browser context. Playwright answers CORS preflights for routed requests. */
  async attach(context) {
    await context.route(
      (url) => url.protocol.startsWith("http") && !isLocal(url.hostname),
      async (route, request) => {
        const reply = await this.mirror?.answer({
          from: "browser",
          method: request.method(),
          url: request.url(),
          body: request.postData() ?? "",
        });
        await (reply ? route.fulfill(reply) : route.abort("connectionrefused"));
      },
    );
  }

  async #answerServer(request, response) {
    const { mirror } = this;
    const url = `https://${request.headers.host}${request.url}`;
    const body = await text(request).catch(() => undefined); // The app may cancel its request.
    const reply =
      body !== undefined &&
      URL.canParse(url) &&
      (await mirror?.answer({ from: "server", method: request.method, url, body }));
    if (reply) response.writeHead(reply.status, { ...reply.headers, connection: "close" }).end(reply.body);
    else response.destroy();
  }
}

module.exports = { Gateway };
