"""Whether a command forks a live network."""

import json

import pytest

from harness_spec.parsing.files import Files
from harness_spec.project.commands.command_effects import resolve
from harness_spec.project.commands.known_programs import forks_live_network
from harness_spec.project.workspaces import Project


@pytest.mark.parametrize(
    ("script", "sign"),
    [
        ("HEDERA_FORKING=true REPORT_GAS=true hardhat test", "HEDERA_FORKING=true"),
        ("cross-env MAINNET_FORKING_ENABLED=1 yarn inner", "MAINNET_FORKING_ENABLED=1"),
        ("export FORK_URL=https://rpc.example/key && hardhat test", "FORK_URL"),
        ("forge test --fork-url ${RPC:-https://rpc.example/api} --ffi", "--fork-url"),
        ("forge test --rpc-url=$RPC", "--rpc-url"),
        ("forge test -f hedera_testnet", "-f"),
        ("hardhat node --fork https://localhost.example", "--fork"),
        ("HEDERA_FORKING=false hardhat test", ""),
        ("NO_FORK=true hardhat test", ""),
        ("forge test --fork-url http://127.0.0.1:8545", ""),
        ("forge test --fork-url ${RPC:-http://localhost:8545}", ""),
        ("forge script Deploy --rpc-url https://rpc.example", ""),
        ("rm -f out", ""),
    ],
)
def test_sign_of_a_live_fork(empty, script, sign):
    empty.write({"package.json": json.dumps({"scripts": {"test": script, "inner": "hardhat test"}})})
    assert forks_live_network(resolve(Project(Files(str(empty.root))), "yarn test")) == sign
