"""Training an encoder's layers."""
