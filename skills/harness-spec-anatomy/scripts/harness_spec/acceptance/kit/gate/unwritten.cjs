// Marks a test that nobody has written yet.
"use strict";

const UNWRITTEN = "UnwrittenTest";

/** Fails the test that calls it. */
function unwritten() {
  const error = new Error("This test is not written yet. Replace unwritten() with its steps.");
  error.name = UNWRITTEN;
  throw error;
}

module.exports = { UNWRITTEN, unwritten };
