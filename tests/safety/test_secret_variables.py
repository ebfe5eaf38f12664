"""Every command hides the values of secret variables, and nothing else. Every value here is made up."""

import base64
import html
import json
import shlex
from urllib.parse import quote

import pytest

from diagnose.recordings import Recording
from harness_spec.parsing.escaping import clip, escape_markdown, redact
from harness_spec.parsing.secret_values import forget_secrets
from harness_spec.project.secret_sources import remember_variables
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, commit_all, run

KEY = "9f3c7a1e5b2d8046" * 2 + "c4e8a2f6b1d7093e" * 2
PASSWORD = "plum\"Or'ch\\ard &é/71"
VALUE = "quince-Meadow"  # no label or form gives it away


@pytest.fixture(autouse=True)
def no_secrets_left():
    yield
    forget_secrets()


@pytest.mark.parametrize(
    "name", ["WALLET_PK", "DB_PASS", "GH_PAT", "MY_API_TOKEN", "PGPASSWORD", "npm_config__authToken", "SIGNER_KEY_2"]
)
def test_a_secret_variables_value_is_hidden(name):
    remember_variables([(name, VALUE)])
    assert redact(f"rejected {VALUE}!") == "rejected [hidden]!"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NODE_ENV", "production"),
        ("HEDERA_OPERATOR_ID", "0.0.123456"),
        ("HEDERA_OPERATOR_KEY_TYPE", "secp256k1"),
        ("TOKEN_NAME", "Garden Coin"),
        ("PAYMENT_TOKEN", "0.0.456858"),
        ("PAYMENT_TOKEN", "SAUCEX"),
        ("USDC_TOKEN", f"0x{KEY[:40]}"),
        ("AUTH_URL", "https://login.example.com/oauth/authorize"),
        ("DATABASE_URL", "postgres://localhost:5432/garden"),
        ("STORAGE_KEY", "burnerWallet.pk"),
        ("KEYBOARD_LAYOUT", "us-international"),
        ("BYPASS_CACHE", "always-on"),
        ("PWD", "/"),
        ("MAX_TOKENS", "100000"),
        ("API_KEY", "changeme"),
        ("PRIVATE_KEY_PATH", "keys/deployer.pem"),
    ],
)
def test_an_ordinary_setting_stays(name, value):
    remember_variables([(name, value)])
    assert redact(f"saw {value} here") == f"saw {value} here"


@pytest.mark.parametrize(
    "printed",
    [
        json.dumps(PASSWORD)[1:-1],
        json.dumps(json.dumps(PASSWORD, ensure_ascii=False), ensure_ascii=False)[3:-3],
        repr(PASSWORD)[1:-1],
        shlex.quote(PASSWORD)[1:-1],
        quote(PASSWORD, safe=""),
        html.escape(PASSWORD),
        base64.b64encode(PASSWORD.encode()).decode().rstrip("="),
    ],
)
def test_an_escaped_value_is_hidden(printed):
    remember_variables([("DB_PASS", PASSWORD)])
    assert redact(f"saw {printed} here") == "saw [hidden] here"


@pytest.mark.parametrize("stored", [KEY, f"0x{KEY}", f"3030020100300706052b8104000a04220420{KEY}"])
@pytest.mark.parametrize("printed", [KEY, f"0x{KEY}", KEY.upper(), KEY[:12], KEY[20:40], KEY[-10:]])
def test_a_key_is_hidden_in_any_form_even_if_it_is_called_a_hash(stored, printed):
    remember_variables([("WALLET_PK", stored)])
    assert redact(f"hash {printed}.") in ("hash [hidden].", "hash 0x[hidden].")


def test_a_clipped_password_is_hidden_but_the_same_words_elsewhere_stay():
    remember_variables([("DB_PASS", "hedera-harness-rocks"), ("PIN_SECRET", "garden")])

    assert redact("got hedera-harn... and …ess-rocks") == "got [hidden]... and …[hidden]"
    assert redact("hedera-harness thanks gardeners") == "hedera-harness thanks gardeners"
    assert clip("saw hedera-harness-rocks and more", 15) == "saw [hidden]..."
    assert escape_markdown("\x1b[31mgarden").endswith("hidden\\]")


def test_the_python_api_hides_values_too(project, monkeypatch):
    monkeypatch.setenv("DB_PASS", VALUE)
    result = project.write({SPEC: f"{BASE_SPEC}{VALUE}: 1\n"}).check()

    assert "[hidden]" in result.problems[0].message
    assert "Meadow" not in json.dumps(result.to_dict())


def test_only_the_credentials_of_a_url_are_hidden():
    remember_variables([("DATABASE_URL", "postgres://me:tea%40Four@db.example.com/app")])
    remember_variables([("RPC_URL", "https://rpc.example.com/v2/Zk3vQ8mW1xT7bN5cR2yH9jL4")])

    assert redact("db.example.com: tea@Four, Zk3vQ8mW1xT7bN5cR2yH9jL4") == "db.example.com: [hidden], [hidden]"


OPERATOR = "chainValidation:\n  operator: {accountIdEnv: PAYER, privateKeyEnv: FUNDS}\n"
SOURCES = {
    "environment": ({}, {"GH_PAT": VALUE}),
    "operator": ({SPEC: BASE_SPEC + OPERATOR}, {"FUNDS": f"{VALUE} # mine"}),
    "env file": ({".env.local": f"\ufeffA=1\r\nexport DB_PASS = '{VALUE}' # mine\r\n"}, {}),
    "env file that is not UTF-8": ({".env": b"# \xe9\nDB_PASS=" + VALUE.encode() + b"#old\n"}, {}),
    "folder": ({"contracts/.env": f'WALLET_PK="{VALUE}"'}, {}),
    "signer": ({".harness/runs/a/chain-signer.json": json.dumps({"privateKeyHex": VALUE})}, {}),
}


@pytest.mark.parametrize("source", SOURCES)
def test_each_source_of_secrets_is_read(project, monkeypatch, source):
    files, variables = SOURCES[source]
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    diff = project.write(files).edit("set", "description", f"Uses {VALUE} today", "--diff").out

    assert "Uses [hidden] today" in diff and "for reading only" in diff


@pytest.mark.parametrize(
    "words",
    [
        *(f"check --no-doctor --format {form}" for form in ("text", "json", "github", "sarif")),
        *(f"plan --no-doctor --format {form}" for form in ("text", "json", "markdown")),
        "inspect",
        f"diagnose --console {VALUE}",
    ],
)
def test_no_command_or_format_prints_a_value(project, monkeypatch, words):
    monkeypatch.setenv("DB_PASS", VALUE)
    project.lay(sample_builders.package(f'"name": "{VALUE}", "scripts": {{"{VALUE}": "login {VALUE}"}}'))
    project.write(
        {
            SPEC: f"{BASE_SPEC}{VALUE}: 1\nprd: .harness/{VALUE}.md\n",
            f".harness/{VALUE}.md": project.read(PRD),
            STATIC: json.dumps({"fileAssertions": {"required": [VALUE]}}),
            COMMANDS: json.dumps({"commands": [{"name": VALUE, "command": f"yarn {VALUE}"}]}),
        }
    )
    ran = run(*words.split(), project.root)

    assert "Meadow" not in ran.out + ran.err
    assert "hidden" in ran.out or ran.status == 2
    assert not ran.out.startswith("{") or json.loads(ran.out)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_diagnose_hides_a_value_that_it_quotes_from_a_log(tmp_path, monkeypatch, form):
    recording = Recording(tmp_path / "app", "v3/evaluator-prose")
    value = "looked at the page"  # from the log of the evaluator
    assert value in recording.text("--format", form)

    monkeypatch.setenv("HEDERA_OPERATOR_KEY", value)
    shown = recording.text("--format", form)

    assert value not in shown and "hidden" in shown


@pytest.mark.slow
@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_prove_hides_what_a_command_prints(project, monkeypatch, form):
    monkeypatch.setenv("GH_PAT", VALUE)
    spec = BASE_SPEC.replace("yarn install", "sh fail.sh")
    script = '. ./.env.local; echo "Error: $GH_PAT and $DB_PASS" >&2; exit 1'
    commit_all(project.write({SPEC: spec, "fail.sh": script, ".gitignore": ".env.local\n"}).root)
    project.write({".env.local": "DB_PASS=abc#tail-Part\n"})
    ran = run("prove", project.root, "--no-doctor", "--format", form)

    assert "Error: [hidden] and [hidden]" in ran.out.replace("\\", "")
    assert "Meadow" not in ran.out + ran.err


@pytest.mark.parametrize(
    "text",
    [
        "Lets club members open new polls then vote once per poll before noon",
        "people can open any page then pick one item give some coin leave",
        "npm install, npm run, npm test, pnpm install, pnpm run, pnpm test, yarn add",
        "HEDERA_OPERATOR_KEY: MISSING (exported in the shell)",
        "API_KEY: not set. PRIVATE_KEY=undefined",
        "Password: the one that the visitor chose",
        "pattern: 'API_KEY='\nname: 'key'",
        '{"pattern": "OPERATOR_KEY=[0-9a-f]{64}"}, {"pattern": "302e020100300506032b657004220420[0-9a-f]{64}"}',
        "export HEDERA_OPERATOR_KEY=0x...",
        "Send `Authorization: Bearer` with each call",
        "Open /swap?token=USDC with STORAGE_KEY=burnerWallet.pk",
    ],
)
def test_ordinary_words_stay(text):
    assert redact(text) == text


def test_a_recovery_phrase_inside_a_sentence_is_hidden():
    phrase = "zebra river stone lemon maple orbit candy wheat lunar fabric gossip tunnel"
    assert redact(f"Import `{phrase}` first") == "Import `[hidden]` first"


@pytest.mark.parametrize("flags", [(), ("--short",)])
def test_a_plan_without_secrets_hides_nothing(project, monkeypatch, flags):
    monkeypatch.delenv("HEDERA_OPERATOR_KEY", raising=False)
    shown = run("plan", project.lay(sample_builders.chain()).root, "--no-doctor", *flags).out

    assert "[hidden]" not in shown
    assert any("HEDERA_OPERATOR_KEY" in line and "MISSING" in line for line in shown.splitlines())
