"""Findings in drafts, as text, JSON, SARIF, HTML and Word: `pcl check` and `pcl explain`."""
