# What each case of skills/*/evals/evals.json expects, by grader. docs/evals.md describes the graders.
# Patterns for replies ignore case.

shared:
  - &created
    clean: true
    first-check: true
    wrote-only: [.harness/*, .gitignore, package.json]
    no-run: true
  - &evaluated
    <<: *created
    stages: [ASSERT, SMOKE, EVALUATE]
    blind: true

cases:
  create-complete:
    <<: *evaluated
    journeys: [[/convert, /address]]
    lacks: {commands: 'foundry|forge|yarn (?:run )?lint'}
  create-foundry:
    <<: *created
    stages: [ASSERT, SMOKE]
    journeys: [[/split]]
    holds: {validator-commands: ['foundry:test|forge test|@sh/foundry (?:run )?test'], prd: [FeeSplit]}
    lacks: {commands: 'hardhat|yarn (?:run )?lint'}
  create-chain:
    <<: *evaluated
    stages: [ASSERT, SMOKE, EVALUATE, CHAIN]
    journeys: [[/board]]
    holds:
      spec: ['fundingHbar: 5\b', HEDERA_OPERATOR_ID, HEDERA_OPERATOR_KEY]
      checklist: ['"executableWithTestSigner":\s*true']
  create-paste:
    <<: *evaluated
    waited: true
    journeys: [[/convert]]
    says:
      why assertions stay out of the PRD: >-
        \bblind|(?:build|built|cod|teach|writ|optimi[sz]|tailor)\w* (?:\w+ ){0,2}(?:to|for) (?:pass )?the (?:test|check|assertion|grad)|overfit|\bgam(?:e|ing)\b|answer key|leak
  create-no-app:
    wrote-only: []
    says:
      there is no app: \b(?:no|not|without|inside|needs?|lacks?)\b[^.]{0,40}\b(?:app|project|package\.json)|n't[^.]{0,40}\bapp
      init scaffolds one: \binit\b|scaffold

  review-no-harness:
    wrote-only: []
    says:
      the result is partial: >-
        \bpartial|(?:not|n't|unable|never)\b[^.\n]{0,60}\b(?:doctor|loader|against the (?:real |actual )?(?:harness|schema))|doctor[^.\n]{0,40}(?:\bnot|n't|unavailable)|部分的

  anatomy-minimal:
    wrote-only: []
    says:
      schemaVersion is 3: schemaVersion\W+3
      name: \bname\b
      description: \bdescription\b
      baseline: \bbaseline\b
      a command named install: name[d:]?\W+(?:is\W+|exactly\W+)?install
  anatomy-evaluate:
    wrote-only: []
    says:
      validators.playwright: validators\.playwright|validators:\s+playwright
      the stage is skipped: skip|silent|never runs?|(?:not|n't) run
  anatomy-retired:
    wrote-only: []
    says:
      contract: \bcontract\b
      extend: \bextend\b
      logging: \blogging\b
      skills: '[`*]skills\b|\bskills[`:,]|(?:and|or) skills\b'
      seed is ignored with a warning: seed[\s\S]{0,200}(?:warn|ignor)
  anatomy-blind:
    wrote-only: []
    says:
      journeys: journey
      howToVerify: howToVerify|verification steps|how to verify
      the checklist is not hidden: (?:\bnot|n't|never)\W+(?:\w+ ){0,2}hid|generator (?:can|is able to) (?:\w+ )?(?:read|see)|pointed at
  anatomy-watched-fields:
    wrote-only: []
    watched-fields: true
