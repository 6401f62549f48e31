# docs/domain-study.md describes every key. Encoders are the main params.yaml's.
models: [distilbert, bert]
recipe: cpu  # cpu (the cached trunk) or full (fine-tune every layer)
bfloat16: true
recipes:
  cpu:
    trained_layers: 1
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  full:
    trained_layers: null
    epochs: 3
    batch_size: 16
    learning_rate: 0.00002
    head_learning_rate: 0.00002
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
