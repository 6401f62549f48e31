"""The stated limits on requests. docs/drafts.md lists them."""

from pcl_detect.documents.limits import LARGEST_DOCUMENT

# Bytes of a request, other than an uploaded document.
LARGEST_BODY = 10**6
# Texts in one request.
MOST_TEXTS = 1_000
# Requests that are being sent, waiting or being answered,
MOST_WAITING = 64
# and their bytes, which are all in memory.
MOST_WAITING_BYTES = 2 * LARGEST_DOCUMENT
