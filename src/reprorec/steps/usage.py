"""What a job took, and where it ran."""

import platform
import resource
import sys
from pathlib import Path
from typing import Any

from reprorec.steps.job import Job

LIBRARIES = ("numpy", "scipy", "numba", "pandas", "pydantic")


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def usage(job: Job, seconds: float) -> dict[str, Any]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "stage": job.stage,
        "label": job.label,
        "seconds": round(seconds, 3),
        "peak_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10)),
        "asked_mb": job.mem_mb,
        "processor": _processor(),
        "system": f"{platform.system()} {platform.machine()}",
        "executable": sys.executable,
        "versions": {"python": platform.python_version()}
        | {name: sys.modules[name].__version__ for name in LIBRARIES if name in sys.modules},
    }
