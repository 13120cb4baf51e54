"""Stored outputs: the approved run, frozen runs and the ledger."""
