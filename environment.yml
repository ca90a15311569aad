# Python comes from conda-forge, and the rest from the same pins that `make` uses.
name: optdyn
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --requirement requirements.lock
      - --editable .
