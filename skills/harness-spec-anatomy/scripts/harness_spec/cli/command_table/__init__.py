"""The table of all commands. Each module of this package declares one group, and imports no handler."""

from . import check, diagnose, edit, explain, plan, prove

COMMANDS = {
    **check.COMMANDS,
    "plan": plan.COMMANDS["plan"],
    **prove.COMMANDS,
    **diagnose.COMMANDS,
    "inspect": plan.COMMANDS["inspect"],
    **edit.COMMANDS,
    **explain.COMMANDS,
}
