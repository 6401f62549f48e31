# Every stage always runs, and data/store spares it the training that is already done. No output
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

  # These three are one step: find or fetch TalkDown and the comments, and count their rows.
  own_copy: &gather
    <<: *stage
    cmd: python -m studies.domains prepare
    deps: &checked
      - data/corpus.parquet
      - data/studies/domains/done/check
  download: *gather
  prepare:
    <<: *gather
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

  # Optional: fills data/store before `transformer` asks for it.
  encode:
    matrix:
      model: ${models}
      view: [post, post_reply, ucc]
    <<: *stage
    cmd: python -m studies.domains encode ${item.model} ${item.view}
    deps: *checked

  transformer:
    foreach: ${models}
    do:
      <<: *stage
      cmd: python -m studies.domains cells ${item}
      deps: *checked
      outs:
        - data/studies/domains/done/cells_${item}: *kept

  # It does nothing. A stage's name stays, so that commands which name it keep working.
  encode_general:
    foreach: [post, ucc]
    do:
      <<: *stage
      cmd: echo The general stage encodes ${item} when it needs it.

  # It shares its runs with the main pipeline's fit@general through data/store, and writes none of
  # that pipeline's outputs.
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
