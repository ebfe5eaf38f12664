"""What a program does, told from its words. Script names mislead: Scaffold HBAR's `next:start` runs `next dev`."""

from __future__ import annotations

import re

from .scripts import Program

_PURPOSES = {
    "dev": r"next( dev\b.*| -.*|)|vite( dev\b.*| serve\b.*| --.*|)|(astro|nuxt|remix) dev\b.*|react-scripts start\b.*",
    "serve": r"next start\b.*|vite preview\b.*",
    "watch": r"(nodemon|anvil|http-server|live-server|hardhat node|webpack serve|vitest (watch|dev)|tsx watch)( .*)?"
    r"|(tsc|vitest|rollup|mocha|webpack|forge test)\b.* -w( .*)?|.* --watch(All)?(=true)?(?! false)( .*)?",
    "build": r"(next|vite|astro|nuxt) build\b.*",
    "rewrite": r".* --(fix|write)\b.*",
    "lint": r"(next lint|eslint|biome (check|lint))( .*)?",
    "types": r"tsc\b.*--noEmit\b.*",
    "hardhat-compile": r"hardhat compile\b.*",
    "hardhat-test": r"hardhat test\b.*",
    "foundry-compile": r"forge (build|compile)\b.*",
    "foundry-test": r"forge test\b.*",
}
ENDLESS = ("dev", "serve", "watch")
# Programs that no package install provides.
HOST_TOOLS = ("forge", "cast", "anvil", "docker", "cargo", "go", "python", "python3", "slither", "solc", "bash", "jq")


def purpose(program: Program) -> str:
    if {"--help", "-h", "--version", "-v"} & set(program.words[1:]) and program.words[0] != "forge":
        return ""
    line = " ".join(program.words)
    return next((name for name, pattern in _PURPOSES.items() if re.fullmatch(pattern, line)), "")


def filters_forge_tests(program: Program) -> bool:
    filters = r"--(match-(test|contract|path)|m[tcp])(=.*)?"
    return program.words[:2] == ("forge", "test") and any(re.fullmatch(filters, word) for word in program.words)


def is_password_wrapper(program: Program) -> bool:
    return any("runHardhatDeployWithPK" in word for word in program.words)
