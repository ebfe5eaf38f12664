// Serves app/page.html at /, app/topics/page.html at /topics, and so on.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const server = http.createServer((request, response) => {
  const route = new URL(request.url, "http://localhost").pathname;
  if (route === "/favicon.ico") return response.writeHead(204).end();

  const file = path.join(__dirname, "app", route, "page.html");
  response.setHeader("content-type", "text/html; charset=utf-8");
  if (!fs.existsSync(file)) return response.writeHead(404).end("<p>This site has no such page.</p>");
  response.end(fs.readFileSync(file));
});

server.listen(process.env.PORT ?? 0, "127.0.0.1", () => {
  console.log(`Local: http://localhost:${server.address().port}`);
});
