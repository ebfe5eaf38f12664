# The brief from which `harness-spec new` wrote examples/sound/.harness.
name: tip-jar
description: Let visitors see the tips that an account has received.
values:
  period: 60 days
stages: [assert, smoke, evaluate]
increments:
  - title: Tip jar
    goal: Visitors see the tips that any testnet account has received.
    context: |
      A tip is an incoming HBAR transfer. The mirror node gives amounts in tinybars and memos in base64.
      Show HBAR and plain text.
    services: [Mirror node reads]
    non_goals: [Sending a tip]
    given:
      - Testnet account 0.0.1234 received a tip of 2 HBAR with the memo "first" this week.
    files: [app/tips/page.tsx]
    journeys:
      - title: See every tip
        route: /tips
        outcome: A visitor enters an account id and sees its latest 10 tips of the last ${period}, with amounts and memos.
        states:
          empty: A notice says that there are no tips.
        assertions:
          - statement: For 0.0.1234 and an account of your choice, the tips agree with the mirror node.
            verify: Enter each on /tips. Compare with https://testnet.mirrornode.hedera.com/api/v1/transactions?account.id=ID&type=credit&result=success.
            severity: critical
          - statement: An account that has received nothing in the last ${period} gets a notice.
            verify: Pick such an account from the mirror node and enter it on /tips.
