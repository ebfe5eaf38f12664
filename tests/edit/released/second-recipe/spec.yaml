# A hedera-harness recipe. Paths are relative to the project root.
# `harness-spec check` finds mistakes, and `harness-spec plan` rehearses the run.
schemaVersion: 3
name: tip-jar
description: Let visitors tip the author in HBAR.

# Proves the project healthy before generation, where a failure costs nothing.
# After each attempt ASSERT runs the checks in .harness/validators/.
baseline:
  commands:
    - name: install
      command: yarn install
      timeoutMs: 1800000
    - name: contracts-compile
      command: yarn hardhat:compile
    - name: contracts-test
      command: yarn hardhat:test
    - name: lint
      command: yarn next:lint
    - name: build
      command: yarn next:build
      timeoutMs: 1320000
    - name: types
      command: yarn next:check-types

# What the generator is told. The `.env` of the root and of each workspace here must not exist.
constraints:
  packageManager: yarn@3.2.3
  workspaces:
    - packages/nextjs
    - packages/hardhat
  forbiddenWorkspaces:
    - packages/foundry

# The agent preset: claude or cursor.
agent: cursor

# Paid attempts for each increment, the first included.
maxAttempts: 2

# The increments, built in this order. Each must pass before the next starts.
prd:
  - .harness/prds/01-tip-jar.md
  - .harness/prds/02-sending.md

# SMOKE opens each route in a browser. Switch it with `harness-spec enable smoke` or `disable smoke`.
validators:
  playwright: .harness/validators/playwright-smoke.yaml

# EVALUATE pays a second agent to grade the checklist in a browser. It needs SMOKE.
# Switch it with `harness-spec enable evaluate` or `disable evaluate`.
eval:
  - .harness/evals/01-tip-jar.json
  - .harness/evals/02-sending.json
validator:
  enabled: true

# CHAIN funds a test signer on testnet, so that EVALUATE can make real transactions.
# The operator's keys name environment variables. Switch it with `harness-spec enable chain` or `disable chain`.
chainValidation:
  enabled: true
  network: testnet
  operator:
    accountIdEnv: HEDERA_OPERATOR_ID
    privateKeyEnv: HEDERA_OPERATOR_KEY
  expose:
    envVars:
      - __RUNTIME_DEPLOYER_PRIVATE_KEY
      - SECOND_KEY
  deploy:
    commands:
      - name: deploy
        command: yarn workspace @sh/hardhat hardhat deploy --network hederaTestnet --reset --tags tip-jar
  fundingHbar: 80
