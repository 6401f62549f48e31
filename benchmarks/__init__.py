"""Speed and memory, measured on the real corpus. Run with `make bench`."""

from pcl_detect.core.process import set_up_process

# Here, so that it comes before torch is imported, as it does in the commands.
set_up_process()
