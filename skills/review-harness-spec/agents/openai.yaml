interface:
  display_name: "Review a harness recipe"
  short_description: "Audit a hedera-harness recipe before a run"
  default_prompt: "Use $review-harness-spec to tell me whether this recipe is ready to run."
