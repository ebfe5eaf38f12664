schemaVersion: 2
name: tip-jar
description: Let visitors see the tips that the author has received.

skills:
  - mirror-node

# The app must install before anything is generated.
extend:
  baseline:
    commands:
      - name: install
        command: npm install # not `npm ci`: the lockfile may lag

constraints:
  packageManager: npm
