"""Training the models on TF-IDF features."""
