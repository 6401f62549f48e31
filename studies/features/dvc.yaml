# The main pipeline's pairs and encode stages, for other input forms. A study runs those it needs.
stages:
  pairs:
    foreach: ${forms}
    do:
      wdir: ../..
      cmd: python -m studies.features.form pairs ${key}
      deps:
        - data/corpus.parquet
        - stages/pairs.py
        - studies/features/form.py
        - src/pcl_detect/features/hub.py
        - src/pcl_detect/features/pairs.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/studies/forms.py
      params:
        - model.${item.model}.encoder
        - studies/features/params.yaml:
            - forms.${key}
      outs:
        - data/pairs/${key}

  encode:
    foreach: ${forms}
    do:
      wdir: ../..
      cmd: python -m studies.features.form encode ${key}
      deps:
        - data/pairs/${key}
        - stages/encode.py
        - src/pcl_detect/features/layers.py
        - src/pcl_detect/features/tokens.py
        - src/pcl_detect/features/trunk.py
      params:
        - model.${item.model}.encoder
      outs:
        - data/trunks/${key}
