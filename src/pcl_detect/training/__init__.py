"""One way to train: `fit(experiment, store)` gives a stored run."""
