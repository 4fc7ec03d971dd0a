"""The server under faults, load and oversized requests."""
