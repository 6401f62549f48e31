"""Training phrase heads on a frozen encoder."""
