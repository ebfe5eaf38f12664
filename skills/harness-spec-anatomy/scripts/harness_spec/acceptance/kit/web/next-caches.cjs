// Turns on the draft mode of Next.js for every request to the app's server.
//
// In draft mode, Next.js renders a prerendered page again, and neither reads nor writes its cache of fetched data.
// So a test sees its own records, and no made-up record stays in .next for a later stage to show.
"use strict";
const { subscribe } = require("node:diagnostics_channel");
const fs = require("node:fs");

function draftModeId() {
  try {
    return JSON.parse(fs.readFileSync(".next/prerender-manifest.json", "utf8")).preview.previewModeId;
  } catch {
    return undefined; // This server is not a Next.js app.
  }
}

function bypassNextCaches() {
  let id;
  subscribe("http.server.request.start", ({ request }) => {
    id ??= draftModeId();
    if (id) request.headers.cookie = [request.headers.cookie, `__prerender_bypass=${id}`].filter(Boolean).join("; ");
  });
}

module.exports = { bypassNextCaches };
