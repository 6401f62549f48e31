"""Reading, fetching and splitting labelled corpora."""
