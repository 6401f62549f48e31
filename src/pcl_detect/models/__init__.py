"""Running trained models. Each is a `Scorer`, and each frozen encoder a `Trunk`."""
