"""Run the named benchmarks, then rewrite results.json and docs/performance.md."""

import platform
import re
import sys
from pathlib import Path

import torch
import transformers
from jinja2 import StrictUndefined, Template

from benchmarks import (
    checking,
    detectors,
    experiment,
    first_answer,
    labels,
    prediction,
    punctuation,
    serving,
    sites,
    training,
    typed_text,
)
from benchmarks.common import Results
from pcl_detect.core.errors import PclError, exit_on_error
from pcl_detect.core.files import read_json, write_json
from pcl_detect.features.devices import pick_device
from pcl_detect.pipeline.git import current_commit

RESULTS = Path("benchmarks/results.json")
PAGE = Path("docs/performance.md")
PAGE_TEMPLATE = Path("benchmarks/performance.md.jinja")

USUAL = {
    "training": training.measure,
    "prediction": prediction.measure_speed,
    "first_answer": first_answer.measure,
    "serving": serving.measure,
    "waiting": serving.measure_waiting,
    "experiment": experiment.measure,
}
ON_REQUEST = {
    "detectors": detectors.measure,
    "rounding": detectors.measure_rounding,
    "labels": labels.measure,
    "streaming": prediction.measure_streaming,
    "punctuation": punctuation.measure,
    "sites": sites.measure,
    "checking": checking.measure,
    "typed_text": typed_text.measure,
}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    device = pick_device()
    accelerator = torch.cuda.get_device_name() if device.type == "cuda" else device.type
    return (
        f"{named[1] if named else platform.processor()} "
        f"({torch.backends.cpu.get_cpu_capability()}), {torch.get_num_threads()} threads, "
        f"device {accelerator}, torch {torch.__version__}, transformers {transformers.__version__}"
    )


def main(names: list[str]) -> None:
    benchmarks = USUAL | ON_REQUEST
    if unknown := set(names) - set(benchmarks):
        raise PclError(f"{min(unknown)!r} is not one of {', '.join(benchmarks)}.")
    results: Results = read_json(RESULTS)
    for name in names:
        print(f"Measuring {name}", flush=True)
        results |= benchmarks[name]()
        results["hardware"][name] = hardware()
        results["commits"][name] = current_commit()
        write_json(RESULTS, results)
    places: dict[str, list[str]] = {}
    for name, machine in results["hardware"].items():
        places.setdefault(machine, []).append(name)
    template = Template(
        PAGE_TEMPLATE.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True
    )
    PAGE.write_text(template.render(results, places=places) + "\n", "utf-8")
    print(f"Wrote {RESULTS} and {PAGE}.")


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1:] or list(USUAL))
