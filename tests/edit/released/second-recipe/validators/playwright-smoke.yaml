# SMOKE starts this server, and fails a route that answers an error, is blank or logs a console error.
server:
  command: yarn next:start
  url: http://localhost:3000
  timeoutMs: 540000

# A dev server compiles each page when it is first opened.
defaults:
  timeoutMs: 120000

# Every route is visited from the first increment on. Write real paths, not patterns.
routes:
  - name: home
    path: /
  - name: tips
    path: /tips
