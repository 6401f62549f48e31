"""Training, calibrating and storing the models."""
