"""No output shows a secret, and what is no secret stays. Every value here is made up."""

import json
import subprocess

import pytest

from briefs import brief
from harness_spec.parsing.escaping import command_outline, redact
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SPEC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, Project, run

HEX = "ab12" * 16
WORDS = "zebra river stone leak maple orbit candy wheat lunar fabric gossip tunnel"
LABELLED = [
    'PRIVATE_KEY="leak me" npm run build',
    "cast wallet address --mnemonic zebra leak river stone",
    "forge verify-contract --etherscan-api-key leak123",
    "forge script --private-key \\\n  leak123",
    "vercel --token=leak123",
    "curl -H 'Authorization: Bearer leak123' https://example.com",
    "curl -H 'x-api-key: leak123' -u me:leak https://example.com",
    "forge test --fork-url https://rpc.example.com/v2/leak_1234567890abcdefghijklmn",
    "git clone https://leak@example.com/a",
    "DATABASE_URL=postgres://me:p@leak@db.example.com/a prisma migrate",
    "sqlcmd 'Server=db;User=me;Password=leak;'",
    "curl 'https://example.com/a?apikey=leak'",
]
UNLABELLED = [
    "mysql -pleak99 db",
    "redis-cli -a leak ping",
    "DSN=leak sentry",
    "node -e 'go(\"leak\")'",
    "a --with leak",
]
PROSE = [
    "Mnemonic: zebra leak river stone",
    "**Seed phrase:**\n\n```\nzebra river\nstone leak\n```",
    f"Use the wallet\n{WORDS[:18]}\n{WORDS[18:]}.",
    '{"privateKey": "leak"}',
    "password: leak",
    "-----BEGIN EC PRIVATE KEY-----\nleak\n-----END EC PRIVATE KEY-----",
]


@pytest.mark.parametrize("text", LABELLED + PROSE)
def test_a_secret_is_told_by_its_label_or_form(text):
    hidden = redact(text)
    assert ("leak" in hidden, hidden.count("\n"), redact(hidden)) == (False, text.count("\n"), hidden)


@pytest.mark.parametrize("text", [HEX, f"the key of tx 0.0.5 and its key 0x{HEX}", f"hash 302e0201{HEX[:88]}"])
def test_what_could_be_a_key_is_hidden(text):
    assert HEX[:20] not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        f"npm@10.8.2+sha512.{HEX * 2}",
        f"The transaction hash is 0x{HEX}.",
        f"https://hashscan.io/testnet/transaction/0x{HEX}",
        f"Contract 0x{HEX[:40]} at commit {HEX[:40]}, and {HEX + HEX[:32]}",
        "TOKEN_ID=0.0.1234 TOKEN=0.0.5 API_KEY=$KEY. The token: HBAR. Key: the amount.",
        "privateKeyEnv: HEDERA_OPERATOR_KEY\nbrowserLocalStorageKey: burnerWallet.pk",
        "Visitors open the page and then read every tip that the author has ever been given there.",
        "https://docs.example.com/core-concepts/smart-contracts-and-system-contracts",
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "yarn workspace @sh/hardhat hardhat deploy --network hederaTestnet --reset --tags Jar",
        "NODE_ENV=test npm run build -w packages/nextjs && npx --yes hedera-harness@1.2.2 run .harness/spec.yaml",
        "eslint --max-warnings=0 'src/**/*.ts' || tsc -p tsconfig.json",
    ],
)
def test_an_ordinary_command_is_its_own_outline(line):
    assert command_outline(line) == line


def test_no_command_prints_what_a_script_or_a_prd_holds(project):
    lines = LABELLED + UNLABELLED
    commands = [{"name": f"c{n}", "command": f"{line} && yarn dev"} for n, line in enumerate(lines)]
    scripts = json.dumps({f"s{n}": line for n, line in enumerate(lines)})
    project.lay(
        sample_builders.package(f'"scripts": {scripts}')
        | sample_builders.prd("\n\n".join([sample_builders.JOURNEY, *PROSE]))
    )
    project.write({COMMANDS: json.dumps({"commands": commands}, indent=2)})

    ran = [run(name, project.root, "--format", form) for name in ("check", "plan") for form in ("text", "json")]
    ran += [run("inspect", project.root), project.brief("new", brief(), "--force", "--diff")]
    assert [run.status for run in ran] == [1, 1, 1, 1, 0, 0]
    assert [
        line for run in ran for line in (run.out + run.err).split("\n") if "leak" in line.replace("blind-leak", "")
    ] == []


@pytest.mark.parametrize(
    ("before", "value", "applies"),
    [
        (BASE_SPEC, "1\u202f000 می\u200cبیند 👩\u200d💻", True),
        ("\ufeff" + BASE_SPEC.replace("\n", "\r\n").rstrip(), f"npm@10+sha512.{HEX * 2}", True),
        (BASE_SPEC, "the password=leak", False),
        (BASE_SPEC, "a ##[b]", False),
        (BASE_SPEC.replace("name: tip-jar", "name: tip-jar # secret: leak"), "Tips", False),
    ],
)
def test_an_applied_diff_gives_the_commands_own_bytes_or_does_not_apply(project, tmp_path, before, value, applies):
    words, twin = ("set", "description", json.dumps(value, ensure_ascii=False)), Project(tmp_path / "twin").lay({})
    diff = project.write({SPEC: before}).edit(*words, "--diff").out
    status = subprocess.run(["git", "apply"], cwd=project.root, input=diff.encode(), capture_output=True).returncode
    assert twin.write({SPEC: before}).edit(*words).status == 0

    assert (status == 0, project.read()) == (applies, twin.read() if applies else before)
    assert "leak" not in diff and project.read(PRD) == twin.read(PRD)
