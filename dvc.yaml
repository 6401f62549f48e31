# A stage depends on the packages that it imports, which tests/pipeline/test_dag.py checks. An entry's
# settings, with its members' and the defaults, reach its stages in the files that `plan` writes.
#
# `persist: true` keeps DVC from deleting an output before its stage has succeeded, and with it a
# result in git or a file that a user put there. `cache: false` keeps a corpus's text and token ids
# out of DVC's cache, and so out of any remote. `fit` has neither, so the run cache restores it.
params:
  - params.yaml

stages:
  plan:
    cmd: python -m stages.plan
    deps:
      - params.yaml
      - metrics/out_of_fold
      - stages/plan.py
      - src/pcl_detect/core
      - src/pcl_detect/training/fitting
    outs:
      - data/settings: &uncached {cache: false, persist: true}

  download:
    cmd: python -m stages.download
    deps:
      - data/settings/corpora.json
      - stages/download.py
      - src/pcl_detect/core
      - src/pcl_detect/corpora
    outs:
      - data/raw: *uncached

  prepare:
    cmd: python -m stages.prepare
    deps:
      - data/raw
      - data/settings/corpora.json
      - ${corpus.path}
      - starter/corpus.csv
      - stages/prepare.py
      - src/pcl_detect/core
      - src/pcl_detect/tables
      - src/pcl_detect/corpora
    params: [corpus]
    outs:
      - data/corpus.parquet: *uncached
      - data/corpora: *uncached

  split:
    cmd: python -m stages.split
    deps:
      - data/corpus.parquet
      - stages/split.py
      - src/pcl_detect/core
      - src/pcl_detect/corpora
      - src/pcl_detect/evaluation
    params: [validation, ratio, seed, beta]
    outs:
      - data/split.json
      - metrics/gold.csv: *uncached
      - plots/weight_curves.png: *uncached

  features:
    foreach: ${models}
    do:
      cmd: python -m stages.features ${item}
      deps:
        - data/corpus.parquet
        - data/corpora
        - data/split.json
        - data/settings/${item}/features.json
        - stages/features.py
        - src/pcl_detect/core
        - src/pcl_detect/corpora
        - src/pcl_detect/features
        - src/pcl_detect/models
        - src/pcl_detect/training/fitting
        - src/pcl_detect/evaluation/probes.py
        - src/pcl_detect/evaluation/probes.yaml
        - src/pcl_detect/evaluation/respectful.yaml
        - src/pcl_detect/evaluation/voices.yaml
      outs:
        - data/features/${item}: *uncached

  fit:
    foreach: ${models}
    do:
      cmd: python -m stages.fit ${item}
      deps:
        - data/corpus.parquet
        - data/corpora
        - data/split.json
        - data/features/${item}
        - data/settings/${item}/fit.json
        - stages/fit.py
        - src/pcl_detect/core
        - src/pcl_detect/corpora
        - src/pcl_detect/features
        - src/pcl_detect/models
        - src/pcl_detect/training/fitting
        - src/pcl_detect/training/classical
        - src/pcl_detect/training/phrases
        - src/pcl_detect/training/transformer
        - src/pcl_detect/evaluation/probes.py
        - src/pcl_detect/evaluation/probes.yaml
        - src/pcl_detect/evaluation/respectful.yaml
        - src/pcl_detect/evaluation/voices.yaml
      outs:
        - data/runs/${item}.zip

  train:
    foreach: ${models}
    do:
      cmd: python -m stages.train ${item}
      deps:
        - data/runs/${item}.zip
        - data/settings/${item}/fit.json
        - notes
        - stages/train.py
        - src/pcl_detect/core
        - src/pcl_detect/corpora
        - src/pcl_detect/features
        - src/pcl_detect/models
        - src/pcl_detect/detector
        - src/pcl_detect/evaluation
        - src/pcl_detect/training
      outs:
        - data/models/${item}: {persist: true}

  evaluate:
    foreach: ${models}
    do:
      cmd: python -m stages.evaluate ${item}
      deps:
        - data/runs/${item}.zip
        - data/models/${item}/detector.json
        - data/settings/${item}/evaluate.json
        - stages/evaluate.py
        - src/pcl_detect/core
        - src/pcl_detect/corpora
        - src/pcl_detect/features
        - src/pcl_detect/models
        - src/pcl_detect/detector
        - src/pcl_detect/evaluation
        - src/pcl_detect/training
      outs:
        - data/held_out/${item}.csv
        - data/out_of_fold/${item}.csv
        - metrics/details/${item}.json: *uncached
        - metrics/scored/${item}.csv: *uncached
        - metrics/predictions/${item}.csv: *uncached
      metrics:
        - metrics/${item}.json: *uncached
      plots:
        - metrics/curves/${item}/precision_recall.csv: {<<: *uncached, x: recall, y: precision}
        - metrics/curves/${item}/calibration.csv: {<<: *uncached, x: score, y: share_positive}
        # The pictures and, for a model that has a loss, loss.csv.
        - plots/${item}: {<<: *uncached, x: step, y: loss}
