"""What each `pcl` command does. `pcl_detect.cli` only parses their arguments."""
