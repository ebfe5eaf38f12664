"""Handle the `prove` command."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace

from ..parsing.files import decode_system_name
from ..prove.interrupts import Stopped
from ..prove.kept_folder import remove_kept
from ..prove.proof import prove
from ..prove.reference import CannotProve
from ..prove.report import proof_markdown, proof_text
from ..prove.request import Request
from .check import refuse_missing_roots
from .terminal import refuse, show, use_colour


def _request(arguments: Namespace) -> Request:
    return Request(
        location=arguments.opened_roots[0].location,
        patch=arguments.patch,
        ref=arguments.ref,
        in_place=arguments.in_place,
        doctor=not arguments.no_doctor,
        fakes=tuple(arguments.fake or ()),
        built=arguments.built,
        increment=arguments.increment,
        only=tuple(dict.fromkeys(stage.upper() for stage in arguments.only or ())),
        keep=arguments.keep,
        evaluate=arguments.evaluate,
        sketches=tuple(arguments.sketch or ()),
    )


def _clean(arguments: Namespace) -> int:
    removed = remove_kept(arguments.opened_roots[0].location.project)
    if arguments.format == "json":
        show([json.dumps({"root": decode_system_name(arguments.root), "removed": removed})])
    else:
        show(["removed the kept copy and its results" if removed else "nothing is kept for this project"])
    return 0


def _prove(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse_missing_roots([arguments.root])
    proof = prove(_request(arguments), sys.stderr)
    proof = proof._replace(result=proof.result.having(fail_on=arguments.fail_on))
    if arguments.format == "json":
        show([json.dumps({**proof.to_dict(), "root": decode_system_name(arguments.root)})])
    else:
        show(proof_markdown(proof) if arguments.format == "markdown" else proof_text(proof, use_colour()))
    return proof.result.exit_code


def run(arguments: Namespace) -> int:
    if os.name == "nt":
        return refuse("`prove` needs Linux or macOS; on Windows, run it in WSL")
    try:
        return _clean(arguments) if arguments.clean else _prove(arguments)
    except CannotProve as refusal:
        return refuse(str(refusal))
    except Stopped as stop:
        refuse("interrupted")
        return 128 + stop.number
