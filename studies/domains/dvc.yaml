# tests/test_dag.py holds the lists of code to the real imports.
vars:
  - transformers.yaml
stages:
  check:
    wdir: ../..
    cmd: python -m studies.domains.check
    deps:
      - data/checked/params
      - studies/domains/check.py
      - src/pcl_detect/features/encoders.py
      - src/pcl_detect/studies/domains/recipes.py
      - src/pcl_detect/studies/domains/settings.py
      - src/pcl_detect/studies/forms.py
    params:
      - model
      - studies/domains/params.yaml:
      - studies/domains/transformers.yaml:
      - studies/features/params.yaml:
    outs:
      - data/checked/domains

  # DVC cannot depend on an environment variable, so each run hashes the files under PCL_CORPORA.
  own_copy:
    wdir: ../..
    cmd: python -m studies.domains.own_copy
    always_changed: true
    outs:
      - data/studies/domains/own_copy.json

  download:
    wdir: ../..
    cmd: python -m studies.domains.download
    deps:
      - data/checked/domains
      - data/studies/domains/own_copy.json
      - studies/domains/download.py
    params:
      - studies/domains/params.yaml:
          - download
    outs:
      - data/studies/domains/raw

  prepare:
    wdir: ../..
    cmd: python -m studies.domains.prepare
    deps:
      - data/studies/domains/raw
      - studies/domains/prepare.py
      - src/pcl_detect/corpora/own_table.py
      - src/pcl_detect/corpora/schema.py
      - src/pcl_detect/corpora/talkdown.py
      - src/pcl_detect/corpora/ucc.py
      - src/pcl_detect/evaluation/results.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/studies/domains/census.py
      - src/pcl_detect/tables/binary_formats.py
      - src/pcl_detect/tables/flags.py
      - src/pcl_detect/tables/read.py
      - src/pcl_detect/tables/table.py
      - src/pcl_detect/tables/text_formats.py
      - src/pcl_detect/text.py
    outs:
      - data/studies/domains/talkdown.parquet
      - data/studies/domains/ucc.parquet
      - metrics/studies/domains/corpora.csv: {cache: false}

  views:
    wdir: ../..
    cmd: python -m studies.domains.views
    deps:
      - data/corpus.parquet
      - data/studies/domains/talkdown.parquet
      - data/studies/domains/ucc.parquet
      - studies/domains/views.py
      - src/pcl_detect/features/hub.py
      - src/pcl_detect/features/truncation.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/studies/domains/views.py
      - src/pcl_detect/studies/forms.py
    params:
      - model.${views.tokenizer}.encoder.name
      - model.${views.tokenizer}.encoder.revision
      - studies/domains/params.yaml:
          - views
    outs:
      - data/studies/domains/views

  classical:
    wdir: ../..
    cmd: python -m studies.domains.classical
    deps:
      - data/studies/domains/views
      - studies/domains/classical.py
      - src/pcl_detect/corpora/split.py
      - src/pcl_detect/evaluation/bootstrap.py
      - src/pcl_detect/evaluation/both_classes.py
      - src/pcl_detect/evaluation/measures.py
      - src/pcl_detect/features/tfidf.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/models/calibration.py
      - src/pcl_detect/models/classical.py
      - src/pcl_detect/models/classical_training.py
      - src/pcl_detect/models/trees.py
      - src/pcl_detect/studies/domains/cells.py
      - src/pcl_detect/studies/domains/classical.py
      - src/pcl_detect/studies/domains/grid.py
      - src/pcl_detect/studies/domains/plan.py
      - src/pcl_detect/studies/domains/rows.py
      - src/pcl_detect/studies/domains/scores.py
    params:
      - validation
      - studies/domains/params.yaml:
          - classical
          - folds
          - ratio_tolerance
          - ratios
          - seed
          - shots
          - tfidf
    outs:
      - data/studies/domains/runs/classical

  encode:
    matrix:
      model: ${models}
      view: [post, post_reply, ucc]
    wdir: ../..
    cmd: python -m studies.domains.encode ${item.model} ${item.view}
    deps:
      - data/studies/domains/views/${item.view}.parquet
      - studies/domains/encode.py
      - src/pcl_detect/corpora/split.py
      - src/pcl_detect/features/hub.py
      - src/pcl_detect/features/layers.py
      - src/pcl_detect/features/pairs.py
      - src/pcl_detect/features/tokens.py
      - src/pcl_detect/features/truncation.py
      - src/pcl_detect/features/trunk.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/studies/domains/features.py
      - src/pcl_detect/studies/domains/recipes.py
      - src/pcl_detect/studies/domains/rows.py
      - src/pcl_detect/studies/forms.py
    params:
      - model.${item.model}.encoder
      - studies/domains/params.yaml:
          - views.max_tokens
      - studies/domains/transformers.yaml:
          - bfloat16
          - recipe
    outs:
      - data/studies/domains/features/${item.model}_${item.view}

  transformer:
    foreach: ${models}
    do:
      wdir: ../..
      cmd: python -m studies.domains.transformer ${item}
      deps:
        - data/studies/domains/views
        - data/studies/domains/features/${item}_post
        - data/studies/domains/features/${item}_post_reply
        - data/studies/domains/features/${item}_ucc
        - data/pairs/${item}_without_keyword
        - data/trunks/${item}_without_keyword
        - studies/domains/transformer.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/evaluation/bootstrap.py
        - src/pcl_detect/evaluation/both_classes.py
        - src/pcl_detect/evaluation/measures.py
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
        - src/pcl_detect/studies/domains/cells.py
        - src/pcl_detect/studies/domains/joined.py
        - src/pcl_detect/studies/domains/plan.py
        - src/pcl_detect/studies/domains/recipes.py
        - src/pcl_detect/studies/domains/rows.py
        - src/pcl_detect/studies/domains/scores.py
        - src/pcl_detect/studies/domains/transformer.py
        - src/pcl_detect/studies/forms.py
      params:
        - model.${item}.encoder
        - validation
        - studies/domains/params.yaml:
            - ratio_tolerance
            - ratios
            - seed
            - shots
        - studies/domains/transformers.yaml:
            - recipe
            - recipes.${recipe}
      outs:
        - data/studies/domains/runs/${item}

  encode_general:
    foreach: [post, ucc]
    do:
      wdir: ../..
      cmd: python -m studies.domains.encode general ${item}
      deps:
        - data/studies/domains/views/${item}.parquet
        - studies/domains/encode.py
        - src/pcl_detect/corpora/split.py
        - src/pcl_detect/features/hub.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/truncation.py
        - src/pcl_detect/features/trunk.py
        - src/pcl_detect/labels.py
        - src/pcl_detect/studies/domains/features.py
        - src/pcl_detect/studies/domains/recipes.py
        - src/pcl_detect/studies/domains/rows.py
        - src/pcl_detect/studies/forms.py
      params:
        - model.${general.model}.encoder
        - validation
        - studies/domains/params.yaml:
            - seed
            - views.max_tokens
        - studies/domains/transformers.yaml:
            - bfloat16
      outs:
        - data/studies/domains/features/general_${item}

  general:
    wdir: ../..
    cmd: python -m studies.domains.general
    deps:
      - data/corpus.parquet
      - data/studies/domains/views
      - data/studies/domains/features/general_post
      - data/studies/domains/features/general_ucc
      - data/pairs/${general.model}_without_keyword
      - data/trunks/${general.model}_without_keyword
      - studies/domains/general.py
      - src/pcl_detect/cards
      - src/pcl_detect/corpora/schema.py
      - src/pcl_detect/corpora/spans.py
      - src/pcl_detect/corpora/split.py
      - src/pcl_detect/detector.py
      - src/pcl_detect/evaluation/bootstrap.py
      - src/pcl_detect/evaluation/both_classes.py
      - src/pcl_detect/evaluation/measures.py
      - src/pcl_detect/evaluation/scorecard.py
      - src/pcl_detect/features/keywords.py
      - src/pcl_detect/features/layers.py
      - src/pcl_detect/features/pairs.py
      - src/pcl_detect/features/tfidf.py
      - src/pcl_detect/features/tokens.py
      - src/pcl_detect/features/trunk.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/models
      - src/pcl_detect/studies/domains/cells.py
      - src/pcl_detect/studies/domains/general.py
      - src/pcl_detect/studies/domains/general_scores.py
      - src/pcl_detect/studies/domains/joined.py
      - src/pcl_detect/studies/domains/plan.py
      - src/pcl_detect/studies/domains/recipes.py
      - src/pcl_detect/studies/domains/rows.py
      - src/pcl_detect/studies/domains/scores.py
      - src/pcl_detect/studies/forms.py
      - src/pcl_detect/text.py
    params:
      - corpus.source
      - model.${general.model}.encoder
      - validation
      - studies/domains/params.yaml:
          - seed
      - studies/domains/transformers.yaml:
          - general
    outs:
      - data/models/general
      - data/studies/domains/runs/general
      - metrics/studies/domains/general_validation.json: {cache: false}

  # DVC cannot expand a list of models into deps, so this stage watches their folder.
  tables:
    wdir: ../..
    cmd: python -m studies.domains.tables
    deps:
      - data/studies/domains/runs
      - data/studies/domains/views
      - metrics/studies/domains/corpora.csv
      - studies/domains/published.csv
      - studies/domains/tables.py
      - src/pcl_detect/corpora/split.py
      - src/pcl_detect/evaluation/results.py
      - src/pcl_detect/features/tfidf.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/studies/domains/cells.py
      - src/pcl_detect/studies/domains/rows.py
      - src/pcl_detect/studies/domains/samples.py
      - src/pcl_detect/studies/domains/tables.py
    params:
      - corpus.source
      - validation
      - studies/domains/params.yaml:
          - seed
          - tfidf
      - studies/domains/transformers.yaml:
          - models
    outs:
      - data/studies/domains/examples.json
      - metrics/studies/domains.csv: {cache: false}
      - metrics/studies/domains/few_shot.csv: {cache: false}
      - metrics/studies/domains/terms.csv: {cache: false}
      - metrics/studies/domains/truncated.csv: {cache: false}
      - metrics/studies/domains/unavailable.csv: {cache: false}

  page:
    wdir: ../..
    cmd: python -m studies.domains.page
    deps:
      - metrics/studies/domains.csv
      - metrics/studies/domains/few_shot.csv
      - metrics/studies/domains/terms.csv
      - metrics/studies/domains/truncated.csv
      - metrics/studies/domains/unavailable.csv
      - studies/domains/page.md.jinja
      - studies/domains/page.py
      - src/pcl_detect/evaluation/figures.py
      - src/pcl_detect/labels.py
      - src/pcl_detect/studies/domains/figures.py
      - src/pcl_detect/studies/domains/findings.py
      - src/pcl_detect/studies/domains/tables.py
      - src/pcl_detect/studies/page.py
    params:
      - studies/domains/params.yaml:
          - views
    outs:
      - docs/domain-study.md: {cache: false}
      - plots/studies/domains: {cache: false}
