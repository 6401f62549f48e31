# Each stage lists the code that can change its outputs. Code that only validates params, picks a
# device or moves files is left out; tests/test_dag.py holds the lists to the real imports.
stages:
  check:
    cmd: python -m stages.check
    deps:
      - stages/check.py
      - src/pcl_detect/params.py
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

  # After download, so that with no network the missing corpus is reported first.
  check_encoders:
    cmd: python -m stages.check_encoders
    deps:
      - data/raw
      - stages/check_encoders.py
      - src/pcl_detect/features/encoders.py
    params:
      - models
      - model
      - device
    outs:
      - data/checked/encoders

  prepare:
    cmd: python -m stages.prepare
    deps:
      - data/checked/encoders
      - data/raw
      - ${corpus.path}
      - stages/prepare.py
      - src/pcl_detect/corpora/dpm.py
      - src/pcl_detect/corpora/own_table.py
      - src/pcl_detect/corpora/schema.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/tables/binary_formats.py
      - src/pcl_detect/tables/flags.py
      - src/pcl_detect/tables/read.py
      - src/pcl_detect/tables/table.py
      - src/pcl_detect/tables/text_formats.py
      - src/pcl_detect/text.py
    params:
      - corpus
    outs:
      - data/corpus.parquet

  split:
    cmd: python -m stages.split
    deps:
      - data/corpus.parquet
      - stages/split.py
      - src/pcl_detect/corpora/split.py
    params:
      - ratio
      - seed
      - validation
    outs:
      - data/split.json

  gold:
    cmd: python -m stages.gold
    deps:
      - data/corpus.parquet
      - data/split.json
      - stages/gold.py
      - src/pcl_detect/corpora/schema.py
      - src/pcl_detect/evaluation/gold.py
      - src/pcl_detect/evaluation/results.py
      - src/pcl_detect/labels.py
    outs:
      - metrics/gold.csv: {cache: false}

  # A model uses either tfidf or pairs and encode; its other feature stages only leave a marker.
  tfidf:
    foreach: ${models}
    do:
      cmd: python -m stages.tfidf ${item}
      deps:
        - data/corpus.parquet
        - data/split.json
        - stages/tfidf.py
        - src/pcl_detect/features/tfidf.py
      params:
        - tfidf
        - model.${item}.kind
      outs:
        - data/tfidf/${item}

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

  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${item}
      deps:
        - data/corpus.parquet
        - data/split.json
        - data/tfidf/${item}
        - data/pairs/${item}
        - data/trunks/${item}
        - stages/train.py
        - src/pcl_detect/cards
        - src/pcl_detect/corpora/schema.py
        - src/pcl_detect/corpora/spans.py
        - src/pcl_detect/detector.py
        - src/pcl_detect/evaluation/bootstrap.py
        - src/pcl_detect/evaluation/measures.py
        - src/pcl_detect/evaluation/outputs.py
        - src/pcl_detect/evaluation/provenance.py
        - src/pcl_detect/evaluation/scorecard.py
        - src/pcl_detect/evaluation/spans.py
        - src/pcl_detect/features/keywords.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tfidf.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
        - src/pcl_detect/labels.py
        - src/pcl_detect/models
      params:
        - task
        - weighting
        - beta
        - ratio
        - seed
        - validation
        - corpus.source
        - model.${item}
      outs:
        - data/models/${item}
        - data/losses/${item}.json

  evaluate:
    foreach: ${models}
    do:
      cmd: python -m stages.evaluate ${item}
      deps:
        - data/models/${item}
        - data/corpus.parquet
        - data/split.json
        - data/tfidf/${item}
        - data/pairs/${item}
        - data/trunks/${item}
        - stages/evaluate.py
        - src/pcl_detect/corpora/spans.py
        - src/pcl_detect/evaluation/bootstrap.py
        - src/pcl_detect/evaluation/measures.py
        - src/pcl_detect/evaluation/outputs.py
        - src/pcl_detect/evaluation/provenance.py
        - src/pcl_detect/evaluation/results.py
        - src/pcl_detect/evaluation/scorecard.py
        - src/pcl_detect/evaluation/spans.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tfidf.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
        - src/pcl_detect/labels.py
        - src/pcl_detect/models
      params:
        - model.${item}
      outs:
        - metrics/details/${item}.json: {cache: false}
        - metrics/predictions/${item}.csv: {cache: false}
      metrics:
        - metrics/${item}.json: {cache: false}

  report:
    foreach: ${models}
    do:
      cmd: python -m stages.report ${item}
      deps:
        - data/corpus.parquet
        - data/split.json
        - data/losses/${item}.json
        - metrics/details/${item}.json
        - metrics/predictions/${item}.csv
        - stages/report.py
        - src/pcl_detect/evaluation/curves.py
        - src/pcl_detect/evaluation/figures.py
        - src/pcl_detect/evaluation/report.py
        - src/pcl_detect/evaluation/results.py
      outs:
        - plots/${item}: {cache: false}
      plots:
        - metrics/curves/${item}/precision_recall.csv: {cache: false, x: recall, y: precision}
        - metrics/curves/${item}/calibration.csv: {cache: false, x: score, y: share_positive}
        - metrics/curves/${item}/loss.csv: {cache: false, x: step, y: loss}

  weight_curves:
    cmd: python -m stages.weight_curves
    deps:
      - data/checked/params
      - stages/weight_curves.py
      - src/pcl_detect/evaluation/figures.py
      - src/pcl_detect/models/weighting.py
    params:
      - beta
    outs:
      - plots/weight_curves.png: {cache: false}
