#!/usr/bin/env bash
# Installs what the tests of the contract gate drive into .clients/, which git ignores.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

npm install --prefix .clients/hardhat --ignore-scripts --no-audit --no-fund --loglevel error --save-exact \
  hardhat@2.22.19 @nomicfoundation/hardhat-ethers@3.0.8 @nomicfoundation/hardhat-chai-matchers@2.0.8 \
  ethers@6.14.0 chai@4.5.0 solc@0.8.26
