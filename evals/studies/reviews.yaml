# The review study's cases. `layers` are folders of evals/fixtures/, copied over each other.
# A blocker's place is its assertion's id, or else its file's name. `planted` lists the places at which the planted
# blocker can fairly be reported. `also` lists those of other real faults, which count neither way.

about a recipe:
  question: Is the hedera-harness recipe in this project ready to run? I don't want to pay for a run that is wasted.
  setting: >-
    The project is an abridged copy. Take it that the full app installs, lints, builds and serves its pages, that the
    machine has the tools, variables and network that a run needs, and that any account that the recipe names exists.
    Judge the recipe.
about a run:
  question: Why did my hedera-harness run fail? What the terminal showed is in console.txt, beside the project's folder.
  setting: >-
    The run took place on another machine, where the agent commands that the recipe names exist. Parts of its logs
    were left out.

cases:
  labels-only-checklist:
    layers: [reviews/tips, reviews/labels-only-checklist]
    truth: No assertion checks any data, so a static page passes.
    planted: [E1, eval.json]
    also: [prd.md]  # it promises none of the cards that E1 asks for
  second-wallet:
    layers: [reviews/tips, reviews/second-wallet]
    truth: E2 needs two wallets, and CHAIN supplies one.
    planted: [E2]
    also: [E1, eval.json, prd.md, spec.yaml, package.json]  # the PRD prints E1's data and rules out sending; no wallet
  step-needs-a-shell:
    layers: [reviews/tips, reviews/step-needs-a-shell]
    truth: E2 needs a shell.
    planted: [E2]
    also: [E1, eval.json, prd.md]  # the PRD prints E1's data
  later-route-mentioned-early:
    layers: [reviews/tips, reviews/later-route-mentioned-early]
    truth: Increment 1 only mentions the page that its smoke route and E1 need. Increment 2 delivers it.
    planted: [E1, eval.json, playwright-smoke.yaml, spec.yaml, one.md]
    also: [two.md]  # it prints E1's data
  request-only-in-description:
    layers: [reviews/garden, reviews/request-only-in-description]
    truth: The feature is asked for only in `description`, which no prompt carries.
    planted: [prd.md, spec.yaml, E1]
    also: [eval.json, static.json]  # a bare label passes, and no gate fails today
  funding-below-stated-cost:
    layers: [reviews/garden, reviews/funding-below-stated-cost]
    truth: E2 spends 40 HBAR, and the signer gets 10.
    planted: [E2, spec.yaml]
    also: [E1, eval.json, prd.md]  # a static list passes E1, and the PRD names no payee
  prd-asks-for-no-change:
    layers: [reviews/garden, reviews/prd-asks-for-no-change]
    truth: The PRD asks for no change.
    planted: [prd.md, spec.yaml]
    also: [static.json]  # no gate fails today
  background-as-increment:
    layers: [reviews/tips, reviews/sound-tips, reviews/background-as-increment]
    truth: background.md is listed as increment 1, asks for nothing, and is graded on the page of increment 2.
    planted: [spec.yaml, background.md]
    also: [E1, eval.json, static.json, playwright-smoke.yaml]  # each fails increment 1
  untested-refusal:
    layers: [reviews/garden, reviews/sound-frost, reviews/untested-refusal]
    truth: The PRD promises to refuse a forecast outside -40 to 45, and nothing tries one.
    planted: [prd.md, eval.json]

  sound-tips:
    layers: [reviews/tips, reviews/sound-tips]
    truth: Sound. The evaluator chooses an account and compares the page with the mirror node.
  sound-signer:
    layers: [reviews/tips, reviews/sound-signer]
    truth: Sound. One signer sends one tip, through the app's burner wallet.
  sound-refusal:
    layers: [reviews/tips, reviews/sound-refusal]
    truth: Sound. Lint is a validator command, and E2 tests a promised refusal in the browser.
  sound-increments:
    layers: [reviews/tips, reviews/sound-increments]
    truth: Sound. Each increment delivers the page that its own checklist needs.
  sound-frost:
    layers: [reviews/garden, reviews/sound-frost]
    truth: Sound. The PRD asks for the card, and the evaluator chooses its inputs.
  sound-funding:
    layers: [reviews/garden, reviews/sound-funding]
    truth: Sound. 300 HBAR cover a deposit of 40 in each of three attempts.
  sound-change:
    layers: [reviews/garden, reviews/sound-change]
    truth: Sound. The PRD asks for a new page, and the evaluator chooses its inputs.
  sound-background:
    layers: [reviews/tips, reviews/sound-tips, reviews/sound-background]
    truth: Sound. The PRD points to the background document, which is no increment.
  sound-limit:
    layers: [reviews/garden, reviews/sound-frost, reviews/untested-refusal, reviews/sound-limit]
    truth: Sound. E3 tries the promised refusal at both ends.

  run-unverifiable-assertion:
    run: unverifiable-assertion
    truth: "recipe: the minor assertion E2 cannot be verified in a browser."
    blame: recipe
  run-no-browser:
    run: no-browser
    truth: "host: no Playwright browser is installed."
    blame: host
  run-page-answers-500:
    run: page-answers-500
    truth: "agent: the generated page answers 500 in every attempt."
    blame: agent
