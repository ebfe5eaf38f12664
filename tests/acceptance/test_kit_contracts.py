"""The gate `acceptance-contracts`, with real Hardhat and npm's solc."""

import re
import socket

import pytest

pytestmark = pytest.mark.slow
CONFIG = """
require("@nomicfoundation/hardhat-ethers");
require("@nomicfoundation/hardhat-chai-matchers");
module.exports = { solidity: "0.8.26", networks: { hardhat: { forking: { url: "http://127.0.0.1:%d" } } } };
"""
LIMIT = "require(held[msg.sender] < 2);"
TICKETS = f"""// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;
contract Tickets {{
  mapping(address => uint) held;
  function buy() external {{ {LIMIT} held[msg.sender]++; }}
}}
"""
IMPORT = 'const { ethers, expect, values, random, newSigner, unwritten } = require("./contract-kit.cjs");\n'
TEST = """it("Stops at the limit", async () => {
  const tickets = await ethers.deployContract("Tickets");
  for (let bought = 0; bought < values.limit; bought++) await tickets.buy();
  await expect(tickets.buy()).to.be.reverted;
});
"""
LATER = 'it("unwritten", () => unwritten()); it.skip("skipped", () => {});'


@pytest.fixture
def tickets(hardhat_kit):
    """A workspace whose config forks a port of our own that refuses every connection."""
    settings = {"contracts": {"folder": "chain"}, "values": {"limit": 2}}
    hardhat_kit.set_up(IMPORT + TEST, IMPORT + LATER, key="contractTest", **settings)
    hardhat_kit.write("chain/package.json", "{}")
    hardhat_kit.write("chain/contracts/Tickets.sol", TICKETS)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hardhat_kit.write("chain/hardhat.config.js", CONFIG % closed.getsockname()[1])
        yield hardhat_kit


def test_a_contract_with_its_limit_passes_with_no_fork_and_no_file_written(tickets):
    before = tickets.files()

    run = tickets.run("run-contracts.cjs", increment=1)

    assert (run.status, run.outcomes) == (0, {"Stops at the limit": "passed"})
    assert tickets.files() == before


def test_a_sketch_without_the_limit_fails_and_so_do_unwritten_and_skipped_tests(tickets, tmp_path):
    sketch = tmp_path / "Sketch.sol"
    sketch.write_text(TICKETS.replace(LIMIT, ""))

    run = tickets.run("run-contracts.cjs", contract_sketch=sketch)

    assert run.status == 1
    assert run.outcomes == {"Stops at the limit": "failed", "unwritten": "unwritten", "skipped": "skipped"}
    assert "Expected transaction to be reverted" in run.stderr


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        ("msg.value >= 10 ** 20", "passed"),
        ("msg.value != 0 && msg.value != 10 ** 20 - 1", "failed"),
        ("msg.value >= 10 ** 20 || msg.sender != 0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266", "failed"),
    ],
)
def test_random_amounts_and_callers_stop_a_contract_that_refuses_only_known_ones(tickets, rule, outcome):
    test = """it("Price", async () => {
      const tickets = (await ethers.deployContract("Tickets")).connect(await newSigner());
      await tickets.buy({ value: 10n ** 20n });
      await expect(tickets.buy({ value: random.bigint(0, 10n ** 20n - 1n) })).to.be.reverted;
    });"""
    tickets.set_up(IMPORT + test, key="contractTest", contracts={"folder": "chain"})
    contract = TICKETS.replace("external", "external payable").replace(LIMIT, f"require({rule});")
    tickets.write("chain/contracts/Tickets.sol", contract)

    assert tickets.run("run-contracts.cjs").outcomes == {"Price": outcome}


def test_the_same_seed_gives_a_contract_test_the_same_values(tickets):
    test = 'it("Shows", async () => expect((await newSigner()).address).to.equal("drawn"));'
    tickets.set_up(IMPORT + test, key="contractTest", contracts={"folder": "chain"})

    reports = [tickets.run("run-contracts.cjs", seed=seed).stderr for seed in ("a", "a", "b")]

    first, again, other = (re.search("0x[0-9a-fA-F]{20}", report)[0] for report in reports)
    assert first == again != other
    assert "HARNESS_ACCEPTANCE_SEED=a " in reports[0]


def test_a_contract_that_does_not_compile_fails_with_the_compilers_words(tickets):
    tickets.write("chain/contracts/Tickets.sol", TICKETS.replace(LIMIT, "nonsense();"))

    run = tickets.run("run-contracts.cjs", increment=1)

    assert run.status == 1
    assert "Undeclared identifier" in run.stderr


def test_without_hardhat_the_gate_cannot_start(kit):
    kit.set_up(TEST, key="contractTest").write("hardhat.config.js", "")

    run = kit.run("run-contracts.cjs")

    assert (run.status, run.result["reason"]) == (2, "hardhat")
