# Every stage always runs, and leaves out the cells whose rows it finds. No output
# is cached or deleted: results are updated row by row, and the stamps in done/ only set the order.
stages:
  check:
    <<: &stage
      wdir: ../..
      always_changed: true
    cmd: python -m studies.semeval check
    params:
      - studies/semeval/params.yaml:
    outs:
      - data/studies/semeval/done/check: &kept {cache: false, persist: true}

  cpu:
    foreach: ${recipes.cpu.models}
    do:
      <<: *stage
      cmd: python -m studies.semeval cells cpu ${key}
      deps: &checked
        - data/corpus.parquet
        - data/studies/semeval/done/check
      outs:
        - data/studies/semeval/done/cells_cpu_${key}: *kept

  paper:
    foreach: ${recipes.paper.models}
    do:
      <<: *stage
      cmd: python -m studies.semeval cells paper ${item}
      deps: *checked
      outs:
        - data/studies/semeval/done/cells_paper_${item}: *kept

  tables:
    <<: *stage
    cmd: python -m studies.semeval tables
    deps:
      - data/corpus.parquet
      - data/studies/semeval/done
    outs:
      - metrics/studies/semeval/comparisons.csv: *kept

  # It reads only files in git, so `dvc repro --single-item` can run it in a fresh clone.
  page:
    <<: *stage
    cmd: python -m studies.semeval page
    deps:
      - metrics/studies/semeval/comparisons.csv
