"""Token ids and trunks of the news, made ahead of the studies that would ask for them."""
