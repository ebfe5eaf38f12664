"""What `prove` adds to the commands that it runs. Run it as scripts/benchmark.py is run.

It needs tests/prove/install-browser.sh. Exits 1 when a figure misses its target.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark import REPO, TOOL, Figure, medians, peak_mib

PROVE = [*TOOL, "prove", "--no-doctor"]
# The recipe's commands, then its server and its one route in the same browser.
BY_HAND = """set -e; cd "$1"
npm install; npm run build
node -e '
const server = require("child_process").spawn("npm run dev", { shell: true, detached: true });
server.stdout.on("data", async (said) => {
  const address = /Local: (\\S+)/.exec(said);
  if (!address) return;
  const browser = await require("playwright").chromium.launch({ executablePath: process.argv[1] });
  const page = await browser.newPage();
  await page.goto(address[1] + "/fees");
  await page.locator("body").innerText();
  await browser.close();
  process.kill(-server.pid);
});' "$(command -v chromium)"
"""


def app(root: Path) -> str:
    """The small Node app of the recorded runs."""
    with open(REPO / "tests/prove/recorded-runs.jsonl", encoding="utf-8") as lines:
        for name, text in json.loads(lines.readline()).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
    return str(root)


def overhead(scratch: Path) -> Figure:
    root = app(scratch / "small")
    proof = json.loads(subprocess.run([*PROVE, root, "--format=json"], capture_output=True).stdout)
    assert all(gate["result"] != "not-run" for gate in proof["trials"][0]["gates"]), proof["partial"]
    by_hand, ours = medians(7, ["sh", "-c", BY_HAND, "sh", root], ["sh", "-c", '"$@" 2>/dev/null', "sh", *PROVE, root])
    return Figure("prove, seconds", ours, round(1.1 * by_hand + 3, 2), f"{by_hand:.2f} s by hand")


def flood(scratch: Path) -> Figure:
    """The peak is that of the largest process: prove, a keeper, or `node` for the secret scan."""
    root = Path(app(scratch / "loud"))
    line = "yes 'compiling one more module' | head -c 1000000000"
    baseline = {"commands": [{"name": "install", "command": line}]}
    (root / ".harness/spec.yaml").write_text(json.dumps({"schemaVersion": 3, "name": "loud", "baseline": baseline}))
    (root / ".harness/validators/yarn.json").write_text('{"commands": []}')
    return Figure("prove with 1 GB of output, peak MiB", peak_mib([*PROVE, str(root)]), 100)


def main() -> int:
    os.environ.update(NODE_PATH=str(REPO / ".clients/browser/node_modules"), npm_config_offline="true")
    with tempfile.TemporaryDirectory() as scratch:
        figures = [overhead(Path(scratch)), flood(Path(scratch))]
    for name, value, target, detail in figures:
        print(f"{name:38} {value:6.2f}  {'within' if value <= target else 'MISSES'} {target:<5} {detail}")
    return int(any(figure.value > figure.target for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
