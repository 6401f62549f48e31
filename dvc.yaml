# A stage depends on the folders of code that can change its outputs, and tests/pipeline/test_dag.py holds
# these lists to the real imports. Params and their defaults reach the slow stages through `plan`.
#
# `persist: true` keeps DVC from deleting a folder, with whatever a user put there, before its stage
# can look. With `cache: false`, it keeps a corpus's text and token ids out of DVC's cache and run
# cache, and so out of any remote.
stages:
  check:
    cmd: python -m stages.check
    deps:
      - stages/common.py
      - stages/check.py
      - src/pcl_detect/training/entry_settings.py
      - src/pcl_detect/core/params.py
    params:
      - params.yaml:
    outs:
      - data/checked/params
      - data/checked/corpora
      # Stands for `model`. DVC would copy that into dvc.lock for each stage that names it, and
      # reads and writes the whole lock after every stage.
      - data/checked/recipes

  # DVC cannot depend on an environment variable or on stray files, so this runs every time.
  own_copy:
    cmd: python -m stages.own_copy
    always_changed: true
    outs:
      - data/checked/own_copy

  plan:
    foreach: ${models}
    do:
      cmd: python -m stages.plan ${item}
      deps:
        - data/checked/params
        - data/checked/recipes
        - metrics/out_of_fold
        - stages/common.py
        - stages/plan.py
        - src/pcl_detect/training/entry_settings.py
        - src/pcl_detect/core/params.py
      params: [task, weighting, beta, ratio, seed, validation, corpus.source, tfidf]
      outs:
        - data/plans/${item}.json
        - data/plans/${item}.encoder.json

  download:
    cmd: python -m stages.download
    deps:
      - data/checked/corpora
      - data/checked/own_copy
      - stages/common.py
      - stages/download.py
      - src/pcl_detect/corpora
    params:
      - download
    outs:
      - data/raw: &private {cache: false, persist: true}

  # After download, so that with no network the missing corpus is reported first.
  check_encoders:
    cmd: python -m stages.check_encoders
    deps:
      - data/checked/recipes
      - data/raw
      - stages/common.py
      - stages/check_encoders.py
      - src/pcl_detect/features/devices.py
      - src/pcl_detect/features
    params:
      - models
      - device
    outs:
      - data/checked/encoders

  prepare:
    cmd: python -m stages.prepare
    deps:
      - data/checked/corpora
      - data/checked/encoders
      - data/raw
      - ${corpus.path}
      - stages/common.py
      - stages/prepare.py
      - starter/corpus.csv
      - src/pcl_detect/corpora
      - src/pcl_detect/core/labels.py
      - src/pcl_detect/core/params.py
      - src/pcl_detect/tables
      - src/pcl_detect/core/text.py
    params:
      - corpus
    outs:
      - data/corpus.parquet: *private
      - data/corpora: *private

  split:
    cmd: python -m stages.split
    deps:
      - data/corpus.parquet
      - stages/common.py
      - stages/split.py
      - src/pcl_detect/corpora
      - src/pcl_detect/core/labels.py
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
      - stages/common.py
      - stages/gold.py
      - src/pcl_detect/corpora
      - src/pcl_detect/evaluation
      - src/pcl_detect/core/labels.py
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
        - stages/common.py
        - stages/tfidf.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/features
        - src/pcl_detect/training
      params:
        - tfidf
        - model.${item}.kind
      outs:
        - data/tfidf/${item}: *private

  pairs:
    foreach: ${models}
    do:
      cmd: python -m stages.pairs ${item}
      deps:
        - data/corpus.parquet
        - data/plans/${item}.encoder.json
        - stages/common.py
        - stages/pairs.py
        - src/pcl_detect/features
        - src/pcl_detect/training
      outs:
        - data/pairs/${item}: *private

  encode:
    foreach: ${models}
    do:
      cmd: python -m stages.encode ${item}
      deps:
        - data/pairs/${item}
        - data/plans/${item}.encoder.json
        - stages/common.py
        - stages/encode.py
        - src/pcl_detect/features/devices.py
        - src/pcl_detect/features
        - src/pcl_detect/models/inputs.py
        - src/pcl_detect/training
      outs:
        - data/trunks/${item}: {persist: true}

  fit:
    foreach: ${models}
    do:
      cmd: python -m stages.fit ${item}
      deps:
        - data/corpus.parquet
        - data/corpora
        - data/split.json
        - data/plans/${item}.json
        - data/tfidf/${item}
        - data/pairs/${item}
        - data/trunks/${item}
        - stages/common.py
        - stages/fit.py
        - src/pcl_detect/evaluation/probes.py
        - src/pcl_detect/evaluation/probes.yaml
        - src/pcl_detect/evaluation/respectful.yaml
        - src/pcl_detect/corpora/joined.py
        - src/pcl_detect/corpora/schema.py
        - src/pcl_detect/corpora/spans.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/features/devices.py
        - src/pcl_detect/features
        - src/pcl_detect/core/labels.py
        - src/pcl_detect/models
        - src/pcl_detect/training/plan.py
        - src/pcl_detect/detector/lineage.py
        - src/pcl_detect/detector/names.py
        - src/pcl_detect/core/text.py
        - src/pcl_detect/training
      outs:
        - data/runs/${item}: {persist: true}

  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${item}
      deps:
        - data/runs/${item}
        - data/corpus.parquet
        - data/corpora
        - data/split.json
        - data/plans/${item}.json
        - notes
        - stages/common.py
        - stages/train.py
        - src/pcl_detect/training/assembly.py
        - src/pcl_detect/training/cards
        - src/pcl_detect/detector/clauses.py
        - src/pcl_detect/corpora
        - src/pcl_detect/detector/detector.py
        - src/pcl_detect/features/devices.py
        - src/pcl_detect/evaluation
        - src/pcl_detect/features
        - src/pcl_detect/core/labels.py
        - src/pcl_detect/models
        - src/pcl_detect/training/plan.py
        - src/pcl_detect/detector
        - src/pcl_detect/core/text.py
        - src/pcl_detect/training
      outs:
        - data/models/${item}: {persist: true}
        - data/losses/${item}.json

  evaluate:
    foreach: ${models}
    do:
      cmd: python -m stages.evaluate ${item}
      deps:
        - data/runs/${item}
        # So that `dvc repro evaluate@M` also leaves the detector that its scores describe.
        - data/losses/${item}.json
        - data/corpus.parquet
        - data/corpora
        - data/split.json
        - data/plans/${item}.json
        - stages/common.py
        - stages/evaluate.py
        - src/pcl_detect/evaluation/probes.py
        - src/pcl_detect/detector/clauses.py
        - src/pcl_detect/corpora
        - src/pcl_detect/features/devices.py
        - src/pcl_detect/evaluation
        - src/pcl_detect/features
        - src/pcl_detect/core/labels.py
        - src/pcl_detect/models
        - src/pcl_detect/training/plan.py
        - src/pcl_detect/detector
        - src/pcl_detect/core/text.py
        - src/pcl_detect/training
      params:
        - model.${item}
      outs:
        - data/held_out/${item}.csv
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
        - stages/common.py
        - stages/report.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/evaluation
        - src/pcl_detect/core/labels.py
        - src/pcl_detect/corpora/weighting.py
      outs:
        - plots/${item}: {cache: false, persist: true}
      plots:
        - metrics/curves/${item}/precision_recall.csv: {cache: false, x: recall, y: precision}
        - metrics/curves/${item}/calibration.csv: {cache: false, x: score, y: share_positive}
        - metrics/curves/${item}/loss.csv: {cache: false, x: step, y: loss}

  weight_curves:
    cmd: python -m stages.weight_curves
    deps:
      - data/checked/params
      - stages/common.py
      - stages/weight_curves.py
      - src/pcl_detect/evaluation
      - src/pcl_detect/core/labels.py
      - src/pcl_detect/corpora/weighting.py
    params:
      - beta
    outs:
      - plots/weight_curves.png: {cache: false}
