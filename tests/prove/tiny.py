"""A small Node app with a sound recipe, and `prove` run on it."""

import json
import os
import sys
import time
from typing import NamedTuple

from apps import REPO
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SMOKE, SPEC, STATIC
from harness_spec.releases.known_releases import CURRENT
from projects import UNGRADED, Project, git, run

PROVE = [sys.executable, str(REPO / "skills/harness-spec-anatomy/scripts/run.py"), "prove", "--no-doctor"]
FEATURE = {"site/tips.html": "<h1>The latest tips, newest first</h1>\n"}
SERVER = """const fs = require("fs");
const server = require("http").createServer((request, response) => {
  if (request.url === "/favicon.ico") return response.end();
  const file = `site${request.url === "/" ? "/index" : decodeURI(request.url)}.html`;
  const page = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
  if (page === "crash") process.exit(1);
  if (page === "hang") return;
  if (page === "throw") console.error("TypeError: tips is not iterable");
  response.writeHead(page === "throw" ? 500 : page ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
  response.end(page || fs.readFileSync("site/404.html"));
});
server.listen(process.env.APP_PORT ?? 0, "127.0.0.1", () => console.log(`Local: http://127.0.0.1:${server.address().port}`));
"""


class Proved(NamedTuple):
    status: int
    data: dict
    log: str

    @property
    def reported(self):
        return [
            f"{finding['severity']} {finding['rule']}"
            for finding in self.data["findings"]
            if finding["rule"] not in UNGRADED
        ]

    def finding(self, rule):
        (found,) = (finding for finding in self.data["findings"] if finding["rule"] == rule)
        return {**found, "text": f"{found['message']}; {found['remedy']}"}

    def gates(self, tree="today"):
        (trial,) = (trial for trial in self.data["trials"] if trial["tree"] == tree)
        return {gate["id"]: gate for gate in trial["gates"]}

    def having(self, result, tree="today"):
        return [name for name, gate in self.gates(tree).items() if gate["result"] == result]


def prove(root, *flags):
    status, out, err = run("prove", root, "--no-doctor", "--format", "json", *flags)
    assert out, err
    return Proved(status, json.loads(out), err)


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    return True


class RunLog:
    """Records which commands really ran, in a file outside the project."""

    def __init__(self, path):
        self._path = path

    def of(self, name, command="true"):
        """Return a command line that records `name` and then runs `command`."""
        return f"echo {name} >>{self._path}; {command}"

    def take(self):
        """Return the names that were recorded since the last call."""
        names = self._path.read_text().split() if self._path.exists() else []
        self._path.write_text("")
        return names


class App(Project):
    """Its one failing gate awaits FEATURE."""

    def __init__(self, root):
        super().__init__(root)
        self.more = ""
        self.write(
            {
                "package.json": json.dumps(
                    {"version": "1.0.0", "devDependencies": {"hedera-harness": CURRENT.version}}
                ),
                ".gitignore": "node_modules\n.env\nbuilt\n",
                "server.js": SERVER,
                "site/index.html": "<h1>Welcome to the tiny tip jar</h1>\n",
                "site/404.html": "<p>This page could not be found here.</p>\n",
                PRD: "Use npm, not Yarn.\n\n## Journeys\n\n"
                "1. **See tips.** On `/tips` a visitor sees the latest tips.\n\n"
                "## Deliverables\n\n- `site/tips.html`\n",
            }
        )
        self.baseline("true").commands(build="true").static()

    def baseline(self, *lines, limit=None):
        """The first is on line 7 of the recipe file."""
        self._baseline = "".join(
            f"    - name: {f'step{index}' if index else 'install'}\n      command: {json.dumps(line)}\n"
            + (f"      timeoutMs: {limit}\n" if limit else "")
            for index, line in enumerate(lines)
        )
        return self.spec("")

    def spec(self, more):
        self.more += more
        head = "schemaVersion: 3\nname: tip-jar\ndescription: Let visitors see tips.\nbaseline:\n  commands:\n"
        return self.write({SPEC: f"{head}{self._baseline}constraints:\n  packageManager: npm\n{self.more}"})

    def commands(self, limit=None, **lines):
        more = {} if limit is None else {"timeoutMs": limit}
        entries = [{"name": name, "command": line, **more} for name, line in lines.items()]
        return self.write({COMMANDS: json.dumps({"commands": entries}, indent=1)})

    def static(self, required=tuple(FEATURE), forbidden=(), **more):
        files = {"required": list(required), "forbidden": list(forbidden)}
        return self.write({STATIC: json.dumps({"fileAssertions": files, **more}, indent=1)})

    def smoke(self, command="node server.js", url="http://localhost:3000", server="", more=""):
        """Its routes are `home` and `tips`. The command is on line 2."""
        routes = "routes:\n  - name: home\n    path: /\n  - name: tips\n    path: /tips\n"
        self.write({SMOKE: f"server:\n  command: {json.dumps(command)}\n  url: {url}\n{server}{routes}{more}"})
        return self.spec(f"validators:\n  playwright: {SMOKE}\n")

    def commit(self):
        git(self.root, "init", "--quiet", "--initial-branch=main")
        git(self.root, "add", "--all")
        git(self.root, "commit", "--quiet", "--allow-empty", "--message=work")
        return self

    def branch(self, files, change=lambda: None):
        """Commits today's tree, and these changes to it on the branch `built`. Gives the flags that name it."""
        self.commit()
        git(self.root, "checkout", "--quiet", "-b", "built")
        self.write(files)
        change()
        self.commit()
        git(self.root, "checkout", "--quiet", "main")
        return "--ref", "built"

    def patch(self, files, change=lambda: None):
        self.branch(files, change)
        path = self.root.parent / "feature.patch"
        git(self.root, "diff", "--binary", f"--output={path}", "main", "built")
        return "--patch", path

    def diff(self, name, files):
        """Write a patch that adds these one-line files, outside the project. Return its path."""
        path = self.root.parent / name
        path.write_text(
            "".join(f"--- /dev/null\n+++ b/{file}\n@@ -0,0 +1 @@\n+{files[file].strip()}\n" for file in files)
        )
        return path

    def prove(self, *flags):
        return prove(self.root, *flags)
