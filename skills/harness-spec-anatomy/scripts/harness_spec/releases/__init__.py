"""What differs between versions of hedera-harness: one record for each release."""
