"""Keep `starter`'s reading of the probes for `pcl train`. Run it when either has changed."""

from pcl_detect.core.errors import exit_on_error
from pcl_detect.detector.names import SHIPPED, STARTER
from pcl_detect.teaching.parents import Parent
from pcl_detect.teaching.probing import KEPT, keep_evidence

if __name__ == "__main__":
    with exit_on_error():
        keep_evidence(Parent.find(SHIPPED / STARTER))
        print(f"Wrote {KEPT}.")
