"""The review page and the HTTP API of `pcl serve`."""
