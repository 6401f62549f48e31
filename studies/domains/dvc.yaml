stages:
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
