"""Token ids and trunks of Don't Patronize Me! that only the studies need."""
