"""What rules are written with: the registry, hits, samples, the subject that they read, and ignores."""
