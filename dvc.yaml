# Each stage lists the code that can change its outputs. Code that only validates params, picks a
# device or moves files is left out; tests/test_dag.py holds the lists to the real imports.
stages:
  check:
    cmd: python -m stages.check
    deps:
      - stages/check.py
      - src/pcl_detect/params.py
      - src/pcl_detect/features/encoders.py
    params:
      - params.yaml:
    outs:
      - data/checked/params

  # DVC cannot depend on an environment variable, so each run compares the files under
  # PCL_CORPORA with their pins. That takes about a second and makes no other stage stale.
  own_copy:
    cmd: python -m stages.own_copy
    always_changed: true
    outs:
      - data/checked/own_copy

  download:
    cmd: python -m stages.download
    deps:
      - data/checked/params
      - data/checked/own_copy
      - stages/download.py
    params:
      - corpus.source
      - download
    outs:
      - data/raw

  prepare:
    cmd: python -m stages.prepare
    deps:
      - data/raw
      - ${corpus.path}
      - stages/prepare.py
      - src/pcl_detect/corpora/dpm.py
      - src/pcl_detect/corpora/schema.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/text.py
    params:
      - corpus
    outs:
      - data/corpus.parquet

  pairs:
    foreach: ${models}
    do:
      cmd: python -m stages.pairs ${item}
      deps:
        - data/corpus.parquet
        - stages/pairs.py
        - src/pcl_detect/features/hub.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tokens.py
      params:
        - model.${item}.encoder
      outs:
        - data/pairs/${item}

  encode:
    foreach: ${models}
    do:
      cmd: python -m stages.encode ${item}
      deps:
        - data/pairs/${item}
        - stages/encode.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
      params:
        - model.${item}.encoder
      outs:
        - data/trunks/${item}
