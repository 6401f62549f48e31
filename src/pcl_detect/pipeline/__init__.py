"""Working on a DVC project: laying one out, guarding its outputs and comparing its runs."""
