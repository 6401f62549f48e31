"""Teaching a detector with a user's own labels: `pcl train` and `train_detector`."""
