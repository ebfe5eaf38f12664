schemaVersion: 3
name: tip-jar
description: Let visitors see the tips that the author has received.
baseline:
  commands:
    - name: install
      command: npm install
constraints:
  packageManager: npm
maxAttempts: "1"
eval: .harness/eval.json
validator:
  enabled: true
