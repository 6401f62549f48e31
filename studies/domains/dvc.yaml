# Every stage always runs, and leaves out the cells whose rows it finds. No output
# is cached or deleted: results are updated row by row, and the stamps in done/ only set the order.
vars:
  - transformers.yaml
stages:
  check:
    <<: &stage
      wdir: ../..
      always_changed: true
    cmd: python -m studies.domains check
    params:
      - studies/domains/params.yaml:
      - studies/domains/transformers.yaml:
    outs:
      - data/studies/domains/done/check: &kept {cache: false, persist: true}

  # Finds or fetches TalkDown and the comments, and counts their rows.
  prepare:
    <<: *stage
    cmd: python -m studies.domains prepare
    deps: &checked
      - data/corpus.parquet
      - data/studies/domains/done/check
    outs:
      - data/studies/domains/done/prepare: *kept

  views:
    <<: *stage
    cmd: python -m studies.domains views
    deps: *checked
    outs:
      - data/studies/domains/done/views: *kept

  classical:
    <<: *stage
    cmd: python -m studies.domains cells classical
    deps: *checked
    outs:
      - data/studies/domains/done/cells_classical: *kept

  transformer:
    foreach: ${models}
    do:
      <<: *stage
      cmd: python -m studies.domains cells ${item}
      deps: *checked
      outs:
        - data/studies/domains/done/cells_${item}: *kept

  # It writes none of the main pipeline's outputs.
  general:
    <<: *stage
    cmd: python -m studies.domains general
    deps:
      - data/corpus.parquet
      - data/split.json
      - data/studies/domains/done/check
    outs:
      - data/studies/domains/done/general: *kept

  tables:
    <<: *stage
    cmd: python -m studies.domains tables
    deps:
      - data/studies/domains/done
    outs:
      - data/studies/domains/examples.json: *kept
      - metrics/studies/domains.csv: *kept

  # It reads only files in git, so `dvc repro --single-item` can run it in a fresh clone.
  # metrics/details/general.json is one of them, but as a dependency it could start its training.
  page:
    <<: *stage
    cmd: python -m studies.domains page
    deps:
      - metrics/studies/domains.csv
