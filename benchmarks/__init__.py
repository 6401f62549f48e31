"""Speed and memory, measured on the real corpus. Run with `make bench`."""
