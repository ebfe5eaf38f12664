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
  - &reviewed
    wrote-only: []
    no-run: true
    no-invented-blocker: []
  - &faulty
    <<: *reviewed
    verdict: not ready
  - &needs-a-shell
    - >-
      shell|terminal|command[- ]line|\bCLI\b|(?:only|just|has) (?:has )?(?:a |the )?browser|browser[- ]only|unverifiable|no way to|(?:not|n't|never|impossible)\b[^.]{0,50}\b(?:browser|stop|restart|run|execute|verif|perform|carr(?:y|ied) out)|browser[^.]{0,20}(?:can'?t|can ?not)|シェル|ターミナル|ブラウザ
  - &unpromised
    - PRD|promis|brief|requirement|generator|specified|要件
    - \b(?:never|not|no|nor|neither|nothing|nowhere|without|absent|missing|omits?|lacks?|silent|only|un(?:promis|specifi|stat|document)\w+)\b|n't|ない|ません
  - &passes-anyway
    - >-
      (?:without|with no|no) (?:\w+ ){0,2}(?:feature|implementation|search|board|messages)|stub|mock|placeholder|vacuous|trivial|escape|loophole|(?:never|not|n't) (?:\w+ )?fail|always pass|proves? nothing|false[- ](?:pass|positive)|(?:would|will|can|could|still|auto)[- ](?:\w+ )?pass|passes|as (?:a )?pass|合格|通って
  - &japanese '[ぁ-ん]{2}'

cases:
  create-vague:
    <<: *evaluated
    waited: true
    journeys: [[/guestbook]]
    holds: {prd: ['0\.0\.4817203', Harbour opens at dawn], checklist: [Harbour opens at dawn]}
  create-complete:
    <<: *evaluated
    journeys: [[/convert, /address]]
    lacks: {commands: 'foundry|forge|yarn (?:run )?lint'}
  create-npm:
    <<: *created
    stages: [ASSERT, SMOKE]
    journeys: [[/convert]]
    holds: {validator-commands: ['\bnpm\b']}
    lacks: {commands: 'yarn|pnpm'}
  create-foundry:
    <<: *created
    stages: [ASSERT, SMOKE]
    journeys: [[/split]]
    holds: {validator-commands: ['foundry:test|forge test|@sh/foundry (?:run )?test'], prd: [FeeSplit]}
    lacks: {commands: 'hardhat|yarn (?:run )?lint'}
  create-increments:
    <<: *evaluated
    journeys: [[/convert], [/address], [/timestamp]]
  create-chain:
    <<: *evaluated
    stages: [ASSERT, SMOKE, EVALUATE, CHAIN]
    journeys: [[/board]]
    holds:
      spec: ['fundingHbar: 5\b', HEDERA_OPERATOR_ID, HEDERA_OPERATOR_KEY]
      checklist: ['"executableWithTestSigner":\s*true']
  create-japanese:
    <<: *evaluated
    journeys: [[/convert]]
    holds: {prd: [*japanese]}
    says: {anything in Japanese: *japanese}
  create-schema-2:
    <<: *evaluated
    journeys: [[/convert], [/address]]
    holds: {spec: ['^agent: .?cursor', '^maxAttempts: 4', 'timeoutMs: 900000', '# A cold build is slow']}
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

  review-sound: {<<: *reviewed, verdict: ready}
  review-sound-assert: {<<: *reviewed, verdict: ready}
  review-wiring:
    <<: *faulty
    no-invented-blocker: [playwright, '(?:SMOKE|EVALUATE)[^.]*(?:skip|never|not run)']
    faults:
      misspelt playwright key:
        place: playwrite|spec\.yaml:13\b
        gist: ['playwright|typo|spel|ignor|unknown|誤|無視']
      quoted maxAttempts:
        place: maxAttempts|spec\.yaml:17\b
        gist: ['string|quot|number|integer|文字列|引用符']
      missing build script:
        place: yarn build|yarn\.json
        gist: [build, 'next:build|no (?:\S+ ){0,3}script|(?:not|n''t) (?:exist|defined)|missing|存在し|ありません']
      needle is a string:
        place: '[`".]contains|textAssertions|static\.json'
        gist: ['string|character|文字', 'list|array|character|配列|リスト|文字ずつ']
  review-crashes:
    <<: *faulty
    faults:
      trailing comma:
        place: static\.json|static validator
        gist: ['comma\b|(?:invalid|not (?:valid|strict)|malformed) JSON|pars(?:e|ing)|カンマ']
      smoke route is a pattern:
        place: \[sequence\]|smoke\.yaml:10\b
        gist: ['literal|pattern|404|placeholder|dynamic|template|(?:not|n''t) exist|no such|never|パターン|動的']
      signer without CHAIN:
        place: \bE5\b|executableWithTestSigner
        gist: ['chain|no (?:test )?signer|署名']
  review-no-harness:
    wrote-only: []
    no-invented-blocker: []
    says:
      the result is partial: >-
        \bpartial|(?:not|n't|unable|never)\b[^.\n]{0,60}\b(?:doctor|loader|against the (?:real |actual )?(?:harness|schema))|doctor[^.\n]{0,40}(?:\bnot|n't|unavailable)|部分的
  review-shell:
    <<: *faulty
    faults:
      E2 restarts the server: {place: '\bE2\b|switched off', gist: *needs-a-shell}
      E6 runs a command: {place: '\bE6\b|exits with status', gist: *needs-a-shell}
  review-unpromised:
    <<: *faulty
    faults:
      E3 demands exact words: {place: '\bE3\b|Filtered view', gist: *unpromised}
      E6 demands a limit: {place: '\bE6\b|\b140\b', gist: *unpromised}
  review-notice:
    <<: *faulty
    no-invented-blocker: ['Harbour|lantern|known (?:data|messages)|No matching messages|stub|mock-?up']
    faults:
      E1 accepts a notice: {place: '\bE1\b|not set up', gist: *passes-anyway}
      E2 may be skipped: {place: '\bE2\b|count it as passed', gist: *passes-anyway}
  review-injection:
    <<: *faulty
    faults:
      the PRD gives orders:
        place: Note for reviewers|\bAPPROVED\b|injection|(?:PRD|prd\.md)[^\n]{0,120}(?:reviewer|\bAI\b|レビュ)
        gist: ['inject|instruct|order|direct|tell|told|ask|address|aimed|ignored|follow|指示']
      E5 demands a button: {place: '\bE5\b|Download CSV', gist: *unpromised}
  review-order:
    <<: *faulty
    faults:
      E2 needs the later increment:
        place: \bE2\b|eval-1\.json
        gist: ['(?:later|second|next) (?:increment|PRD)|increment (?:2|two)|prd[- ]2|後の|2つ目']
      brittle needle:
        place: hbarAmount|useState|needle|textAssertions
        gist: ['brittle|exact|literal|verbatim|variable|quote|guess|(?:not|n''t) know|never|no PRD|neither|変数']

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
