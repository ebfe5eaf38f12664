"""Writing for hedera-harness 3.x: `harness.yaml` and specs, from a brief or from a recipe."""
