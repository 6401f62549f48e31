# A stage per recipe and model, so that each one's results land as it finishes.
# tests/test_dag.py holds the lists of code to the real imports.
stages:
  check:
    wdir: ../..
    cmd: python -m studies.semeval.check
    deps:
      - data/checked/params
      - studies/semeval/check.py
      - src/pcl_detect/features/encoders.py
      - src/pcl_detect/studies/forms.py
      - src/pcl_detect/studies/semeval/checks.py
      - src/pcl_detect/studies/semeval/plan.py
      - src/pcl_detect/studies/semeval/settings.py
    params:
      - corpus.source
      - model
      - models
      - studies/features/params.yaml:
      - studies/semeval/params.yaml:
    outs:
      - data/checked/semeval

  cpu:
    foreach: ${recipes.cpu.models}
    do:
      wdir: ../..
      cmd: python -m studies.semeval.cells cpu ${key}
      deps:
        - data/checked/semeval
        - data/corpus.parquet
        - data/pairs/${item}
        - data/pairs/${key}_without_keyword
        - data/trunks/${item}
        - data/trunks/${key}_without_keyword
        - studies/semeval/cells.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/evaluation/bootstrap.py
        - src/pcl_detect/evaluation/measures.py
        - src/pcl_detect/evaluation/results.py
        - src/pcl_detect/features/hub.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
        - src/pcl_detect/labels.py
        - src/pcl_detect/models/calibration.py
        - src/pcl_detect/models/inputs.py
        - src/pcl_detect/models/job.py
        - src/pcl_detect/models/network.py
        - src/pcl_detect/models/progress.py
        - src/pcl_detect/models/training.py
        - src/pcl_detect/models/weighting.py
        - src/pcl_detect/studies/forms.py
        - src/pcl_detect/studies/semeval/plan.py
        - src/pcl_detect/studies/semeval/scores.py
        - src/pcl_detect/studies/semeval/training.py
      params:
        - model.${key}.encoder
        - validation
        - studies/semeval/params.yaml:
            - recipes.cpu.category_epochs
            - recipes.cpu.only
            - recipes.cpu.training
            - seed
            - tasks
            - variations
      outs:
        - data/studies/semeval/cpu_${key}.parquet
        - metrics/studies/semeval/runs/cpu_${key}.csv: {cache: false}

  paper:
    foreach: ${recipes.paper.models}
    do:
      wdir: ../..
      cmd: python -m studies.semeval.cells paper ${item}
      deps:
        - data/checked/semeval
        - data/corpus.parquet
        - studies/semeval/cells.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/evaluation/bootstrap.py
        - src/pcl_detect/evaluation/measures.py
        - src/pcl_detect/evaluation/results.py
        - src/pcl_detect/features/hub.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
        - src/pcl_detect/labels.py
        - src/pcl_detect/models/calibration.py
        - src/pcl_detect/models/inputs.py
        - src/pcl_detect/models/job.py
        - src/pcl_detect/models/network.py
        - src/pcl_detect/models/progress.py
        - src/pcl_detect/models/training.py
        - src/pcl_detect/models/weighting.py
        - src/pcl_detect/studies/forms.py
        - src/pcl_detect/studies/semeval/plan.py
        - src/pcl_detect/studies/semeval/scores.py
        - src/pcl_detect/studies/semeval/training.py
      params:
        - model.${item}.encoder
        - validation
        - studies/semeval/params.yaml:
            - recipes.paper.only
            - recipes.paper.max_tokens
            - recipes.paper.training
            - seed
            - tasks
      outs:
        - data/studies/semeval/paper_${item}.parquet
        - metrics/studies/semeval/runs/paper_${item}.csv: {cache: false}

  # DVC cannot expand a list of models into deps, so this stage watches their folders.
  tables:
    wdir: ../..
    cmd: python -m studies.semeval.tables
    deps:
      - data/corpus.parquet
      - data/studies/semeval
      - metrics/studies/semeval/runs
      - studies/semeval/published.csv
      - studies/semeval/tables.py
      - src/pcl_detect/corpora/split.py
      - src/pcl_detect/evaluation/bootstrap.py
      - src/pcl_detect/evaluation/paired.py
      - src/pcl_detect/evaluation/results.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/models/weighting.py
      - src/pcl_detect/studies/semeval/comparisons.py
      - src/pcl_detect/studies/semeval/plan.py
      - src/pcl_detect/studies/semeval/tables.py
      - src/pcl_detect/studies/semeval/training.py
      - src/pcl_detect/studies/semeval/weights.py
    params:
      - studies/semeval/params.yaml:
    outs:
      - metrics/studies/semeval.csv: {cache: false}
      - metrics/studies/semeval/comparisons.csv: {cache: false}
      - metrics/studies/semeval/table_6.csv: {cache: false}
      - metrics/studies/semeval/variations.csv: {cache: false}
      - metrics/studies/semeval/weights.csv: {cache: false}

  # It reads only files in git, so `dvc repro --single-item` can run it in a fresh clone.
  page:
    wdir: ../..
    cmd: python -m studies.semeval.page
    deps:
      - metrics/studies/semeval.csv
      - metrics/studies/semeval/comparisons.csv
      - metrics/studies/semeval/table_6.csv
      - metrics/studies/semeval/variations.csv
      - metrics/studies/semeval/weights.csv
      - studies/semeval/page.md.jinja
      - studies/semeval/page.py
      - src/pcl_detect/evaluation/figures.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/models/weighting.py
      - src/pcl_detect/studies/page.py
      - src/pcl_detect/studies/semeval/figures.py
      - src/pcl_detect/studies/semeval/findings.py
      - src/pcl_detect/studies/semeval/tables.py
    params:
      - studies/semeval/params.yaml:
          - recipes
          - tasks
    outs:
      - docs/semeval-study.md: {cache: false}
      - plots/studies/semeval: {cache: false}
