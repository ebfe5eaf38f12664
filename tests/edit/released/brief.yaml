# Every field of the first release. `recipe/` holds the `.harness` that it wrote from this, in the scaffold fixture.
name: tip-jar
description: Let visitors tip the author in HBAR.
stages: [assert, smoke, evaluate, chain]
agent: cursor
max_attempts: 2
forbidden_workspaces: [packages/foundry]
contracts: hardhat
server: yarn next:start
chain: {funding_hbar: 80, env_vars: [SECOND_KEY]}
increments:
  - title: Tip jar
    goal: Visitors see recent tips.
    services: [Mirror node reads]
    non_goals: [Refunds]
    given: [Testnet account 0.0.1234 has received a tip with the memo "first".]
    files: [packages/nextjs/app/tips/page.tsx]
    journeys:
      - title: See recent tips
        route: /tips
        outcome: A visitor sees the latest tips.
        assertions:
          - {statement: The list has the first tip., verify: Open /tips and look., severity: critical}
  - title: Sending
    goal: Visitors send a tip.
    journeys:
      - title: Send a tip
        route: /send/[to]
        example: /send/author
        wallet: true
        outcome: A visitor with a wallet sends one.
        assertions:
          - {statement: A sent tip joins the list., verify: [Send one., Reload.], signer: true, route: /tips}
