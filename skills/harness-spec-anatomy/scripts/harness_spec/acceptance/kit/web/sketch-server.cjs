// Serves one HTML file at every route, in place of the app.
"use strict";
const fs = require("node:fs");
const http = require("node:http");
const { readJob } = require("../gate/runner.cjs");

const { sketch, port } = readJob();
const page = fs.readFileSync(sketch);

http
  .createServer((_request, response) =>
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page),
  )
  .listen(port, "localhost");
