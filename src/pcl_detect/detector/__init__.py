"""The detector folder, and the `Detector` that scores, marks and advises with it."""
