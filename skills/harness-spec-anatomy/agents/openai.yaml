interface:
  display_name: "Anatomy of a harness recipe"
  short_description: "Look up the files, keys and stages of a recipe"
  default_prompt: "Use $harness-spec-anatomy to explain what each file in .harness/ does."
