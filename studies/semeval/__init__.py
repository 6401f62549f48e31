"""The stages of the SemEval study."""
