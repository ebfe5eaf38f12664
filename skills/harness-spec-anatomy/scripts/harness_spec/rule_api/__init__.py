"""The tools for writing a rule: the registry, hits, samples, the context that rules read, and ignores."""
