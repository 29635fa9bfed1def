"""Write the final corpus and the ledger."""
