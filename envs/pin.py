"""Write environment.yaml from versions.txt. `make pins` runs this."""

from pathlib import Path

HERE = Path(__file__).parent
CONDA_NAMES = {"matplotlib": "matplotlib-base"}


def environment() -> str:
    lines = (HERE / "versions.txt").read_text().splitlines()
    pins = [line.split("==") for line in lines if not line.startswith("#")]
    packages = "".join(f"  - {CONDA_NAMES.get(name, name)}=={version}\n" for name, version in pins)
    return (
        "# Written by `make pins` from versions.txt.\n"
        f"channels:\n  - conda-forge\ndependencies:\n  - python=3.12\n{packages}"
    )


if __name__ == "__main__":
    (HERE / "environment.yaml").write_text(environment())
