"""The stand-in for the internet: a Linux network namespace that has only loopback, and one server for all hosts.

A study has two such networks. Writers and builders see the earlier one. Builds are graded on the later one, which has
newer records, so that data copied while building is out of date.
"""

from __future__ import annotations

import base64
import json
import os
import shlex
import shutil
import time
from pathlib import Path

from ... import Refused, process
from ..study import Study

_HERE = Path(__file__).parent
TOOLS = ("unshare", "nsenter", "mount", "ip", "openssl", "certutil", "node")
_SET_UP_NAMESPACE = 'ip link set lo up && mount --bind "$0" /etc/hosts && exec "$@"'


def _write_certificate_and_hosts(folder: Path) -> None:
    """Write a certificate for the outside hosts, a home folder whose Chromium trusts it, and a hosts file."""
    hosts = json.loads((_HERE / "hosts.json").read_bytes())
    (folder / "home" / ".pki" / "nssdb").mkdir(parents=True, exist_ok=True)
    names = "subjectAltName=" + ",".join(f"DNS:{host}" for host in hosts)
    request = shlex.split("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=study -keyout key.pem -out cert.pem")
    process.output_of([*request, "-addext", names], folder)
    for arguments in ("-N --empty-password", "-A -n study -t CP,, -i cert.pem"):
        process.output_of(["certutil", "-d", "sql:home/.pki/nssdb", *arguments.split()], folder)
    (folder / "started-at").write_text(str(int(time.time())))
    (folder / "hosts").write_text("".join(f"127.0.0.1 {host}\n" for host in ["localhost", *hosts]))


def _write_entry_script(script: Path, folder: Path, process_id: str) -> None:
    variables = {
        "HOME": folder / "home",
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache",  # browsers and compilers
        "NODE_EXTRA_CA_CERTS": folder / "cert.pem",
        "CURL_CA_BUNDLE": folder / "cert.pem",
        "SSL_CERT_FILE": folder / "cert.pem",
        "no_proxy": "*",
        # In a container, Next.js makes a new key for each build, and the new key makes its whole cache useless.
        "NEXT_SERVER_ACTIONS_ENCRYPTION_KEY": base64.b64encode(bytes(32)).decode(),
        "NEXT_TELEMETRY_DISABLED": "1",
    }
    enter = f'nsenter --target {process_id} --user --net --mount --preserve-credentials --wd="$PWD"'
    settings = shlex.join(f"{name}={value}" for name, value in variables.items())
    script.write_text(f'#!/bin/sh\nexec {enter} env {settings} "$@"\n')
    script.chmod(0o755)


def _start(study: Study, age: str, script: Path, minutes: float) -> Path:
    server, folder = study.server(f"{age}-network"), study.root / "network"
    if server.running:
        return script
    if missing := [tool for tool in TOOLS if not shutil.which(tool)]:
        raise Refused(f"the create study needs Linux with these programs: {', '.join(missing)}")
    if not (folder / "hosts").exists():
        _write_certificate_and_hosts(folder)
    namespace = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", _SET_UP_NAMESPACE, "hosts"]
    if not server.start(shlex.join([*namespace, "node", str(_HERE / "server.cjs"), age]), folder, minutes):
        raise Refused(f"the study's network did not start; see {server.log}")
    _write_entry_script(script, folder, (folder / f"{age}.process-id").read_text())
    return script


def earlier_network(study: Study, minutes: float) -> Path:
    """Return a program that runs its arguments on the builders' network. The network is started if need be."""
    return _start(study, "earlier", study.root / "online", minutes)


def later_network(study: Study, minutes: float) -> Path:
    """Return a program that runs its arguments on the graders' network. The network is started if need be."""
    return _start(study, "later", study.key / "online", minutes)
