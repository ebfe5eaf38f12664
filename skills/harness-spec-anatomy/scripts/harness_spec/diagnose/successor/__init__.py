"""Runs of hedera-harness 3.x. Their format follows its documentation and source, and no release has been run."""
