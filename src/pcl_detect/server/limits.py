"""The stated limits on requests. docs/review-page.md lists them."""

from pcl_detect.documents import LARGEST_DOCUMENT

# Bytes of a request, unless it holds a whole draft.
LARGEST_BODY = 10**6
# Texts in one request.
MOST_TEXTS = 1_000
# Requests that are being sent, waiting or being answered,
MOST_WAITING = 64
# and the bytes of those that are larger than LARGEST_BODY, which are all in memory.
MOST_WAITING_BYTES = 2 * LARGEST_DOCUMENT
# A body is given up on when it falls this many seconds behind,
STALLED_SECONDS = 10.0
# at this many bytes a second.
SLOWEST_UPLOAD = 10_000
# Seconds that requests get to finish once the server is told to stop.
STOPPING_SECONDS = 2
