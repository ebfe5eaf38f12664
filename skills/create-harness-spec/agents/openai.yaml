interface:
  display_name: "Create a harness recipe"
  short_description: "Write or extend a hedera-harness recipe"
  default_prompt: "Use $create-harness-spec to write a recipe for my next feature."
