# Optional: fills data/store with the news's token ids and trunks before a study asks for them.
stages:
  pairs:
    foreach: ${forms}
    do:
      <<: &stage
        wdir: ../..
        always_changed: true
        deps:
          - data/corpus.parquet
      cmd: python -m studies.features form ${item.model} ${item.keyword} pairs

  encode:
    foreach: ${forms}
    do:
      <<: *stage
      cmd: python -m studies.features form ${item.model} ${item.keyword} trunk
