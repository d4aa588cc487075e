# conda-forge has no Snakemake, so it supplies Python and pip supplies the pinned list.
name: segmentry
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - --constraint requirements.txt
      - --editable .
