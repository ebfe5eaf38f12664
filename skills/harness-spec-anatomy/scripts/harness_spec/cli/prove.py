"""Handle the `prove` command."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace

from ..checker.build_context import locate_recipe
from ..parsing.files import decode_system_name
from ..prove.interrupts import Stopped
from ..prove.proof import Request, prove
from ..prove.reference import CannotProve
from ..prove.report import proof_markdown, proof_text
from .check import refuse_missing_roots
from .terminal import refuse, show, use_colour


def run(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse_missing_roots([arguments.root])
    if arguments.patch is not None and arguments.ref is not None:
        return refuse("give one reference: --patch or --ref")
    if os.name == "nt":
        return refuse("`prove` needs Linux or macOS; on Windows, run it in WSL")
    request = Request(
        locate_recipe(arguments.root), arguments.patch, arguments.ref, arguments.in_place, not arguments.no_doctor
    )
    try:
        proof = prove(request, sys.stderr)
    except CannotProve as refusal:
        return refuse(str(refusal))
    except Stopped as stop:
        refuse("interrupted")
        return 128 + stop.number
    proof = proof._replace(result=proof.result.having(fail_on=arguments.fail_on))
    if arguments.format == "json":
        show([json.dumps({**proof.to_dict(), "root": decode_system_name(arguments.root)})])
    else:
        show(proof_markdown(proof) if arguments.format == "markdown" else proof_text(proof, use_colour()))
    return proof.result.exit_code
