"""The phrase head: a small network on a frozen trunk's token states, which scores and marks."""
