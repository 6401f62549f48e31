"""Calling the API of `pcl serve`."""

import requests

TEXTS = ["These poor souls need us.", "The shelter has forty beds.", "It takes just a smile."]


def predict(url, texts, **options):
    return requests.post(f"{url}/predict", json={"texts": texts, **options}, timeout=60)
