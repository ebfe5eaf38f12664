"""Limits on the size of the input. Input over a limit is refused at once, with a finding."""

MAX_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 64
MAX_VALUES = 100_000  # in one YAML or JSON file, with aliases expanded
MAX_ALIAS_USES = 100  # the harness's own limit, from npm `yaml`
MAX_LINES = 30_000  # in one Markdown file
MAX_INCREMENTS = 100
MAX_PATTERN_LENGTH = 10_000
MAX_COMMAND_LENGTH = 10_000
MAX_VIOLATIONS = 200  # wrong keys and values reported for one file
