"""Ortíz Flores (2022), "In-Domain and Cross-Domain Classification of PCL".

The thesis trains models on the news or on Reddit, and tests them on both. This study repeats it
with baselines and error bars. docs/domain-study.md has the answers.

- A *view* is a corpus as a model reads it, such as Reddit's posts with or without their replies.
- A *setup* is one set of training rows, with the views that it is tested on.
- A *cell* is one model, trained on one setup and scored on one of those views.
"""
