# A hedera-harness recipe. Paths are relative to the project root.
# `harness-spec check` finds mistakes, and `harness-spec plan` rehearses the run.
schemaVersion: 3
name: slug
description: A sentence.

# Proves the project healthy before generation, where a failure costs nothing.
# After each attempt ASSERT runs the checks in .harness/validators/.
baseline:
  commands: []

# What the generator is told. The `.env` of the root and of each workspace here must not exist.
constraints:
  packageManager: yarn

# These replace the defaults, which forbid a file that the project's install creates.
forbiddenFiles: []
secretScan:
  failOnFiles: []

# The agent preset: claude or cursor.
agent: claude

# Paid attempts for each increment, the first included.
maxAttempts: 3

# The increments, built in this order. Each must pass before the next starts.
prd: []

# SMOKE opens each route in a browser. Switch it with `harness-spec enable smoke` or `disable smoke`.
validators:
  playwright: .harness/validators/playwright-smoke.yaml

# EVALUATE pays a second agent to grade the checklist in a browser. It needs SMOKE.
# Switch it with `harness-spec enable evaluate` or `disable evaluate`.
eval: .harness/eval.json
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
