"""The contract: requests, options, results and limits."""
