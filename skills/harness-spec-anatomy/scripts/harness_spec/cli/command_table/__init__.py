"""The table of all commands. Each module of this package declares one group, and imports no handler."""

from . import check, diagnose, edit, explain, plan, prove

COMMANDS = {
    **check.COMMANDS,
    **plan.COMMANDS,
    **prove.COMMANDS,
    **diagnose.COMMANDS,
    **edit.COMMANDS,
    **explain.COMMANDS,
}
