# Written by `make pins` from versions.txt.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - filelock==4.2.0
  - greenlet==3.5.6
  - jinja2==3.1.6
  - llvmlite==0.50.0
  - matplotlib-base==3.11.2
  - numba==0.68.0
  - numpy==2.4.6
  - optuna==4.8.0
  - pandas==3.0.6
  - platformdirs==4.13.0
  - pyarrow==25.0.0
  - pydantic==2.14.1
  - pyyaml==6.0.3
  - requests==2.34.2
  - scipy==1.17.1
  - threadpoolctl==3.7.0
  - tqdm==4.70.1
