"""How much PCL an archive holds: drawing rows to label, and estimating shares from the labels."""
