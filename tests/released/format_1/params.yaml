# docs/params.md describes every key.
models: [svm, roberta]
task: both  # both, pcl or categories
weighting: ens  # none, ins, isns or ens
beta:
  pcl: 0.9997
  categories: 0.99
ratio: null  # training negatives per positive, or null for all
seed: 1
validation:
  share: 0.15
  seed: 0

# A change to these two makes no result stale.
device: auto  # auto, cpu, cuda or mps
checkpoint_seconds: 300

corpus:
  source: dpm  # dpm (Don't Patronize Me!), sample or table
  path: sample/dpm  # what sample and table read
  encoding: utf-8
  sheet: null
  columns:
    text: text
    label: label
    context: null
    group: null
    split: null

tfidf:
  max_ngram: 2
  min_documents: 2
  drop_stop_words: false
  drop_punctuation_and_numbers: false
  lemmatise: true
  keyword: false

model:
  svm:
    kind: svm
    encoder: null
    c: 0.1
  naive_bayes:
    kind: naive_bayes
    encoder: null
    alpha: 0.3
  decision_tree:
    kind: decision_tree
    encoder: null
    max_depth: 20
    min_leaf_rows: 10
  perceptron:
    kind: perceptron
    encoder: null
    epochs: 10
  gradient_boosting:
    kind: gradient_boosting
    encoder: null
    trees: 300
    max_depth: 3
    learning_rate: 0.1
  roberta:
    kind: transformer
    encoder:
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: true
      max_tokens: 256
    trained_layers: 1
    soft_targets: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  bert:
    kind: transformer
    encoder:
      name: google-bert/bert-base-uncased
      revision: 86b5e0934494bd15c9632b12f734a8a67f723594
      frozen_layers: 10
      keyword: true
      max_tokens: 256
    trained_layers: 1
    soft_targets: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  distilbert:
    kind: transformer
    encoder:
      name: distilbert/distilbert-base-uncased
      revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
      frozen_layers: 5
      keyword: true
      max_tokens: 256
    trained_layers: 1
    soft_targets: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  albert:
    kind: transformer
    encoder:
      name: albert/albert-base-v2
      revision: 8e2f239c5f8a2c0f253781ca60135db913e5c80c
      frozen_layers: 10
      keyword: true
      max_tokens: 256
    trained_layers: 1
    soft_targets: true
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  # Too slow to keep fresh: docs/method.md says how to run it.
  best:
    kind: transformer
    hashed: true
    encoder:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 18
      keyword: false
      max_tokens: 256
      bfloat16: true
    trained_layers: 1
    soft_targets: true
    negative_share: 0.15
    epochs: 6
    batch_size: 16
    learning_rate: 0.0001
    head_learning_rate: 0.0005
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  # The small encoder of `make demo`.
  minilm:
    kind: transformer
    encoder:
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 5
      keyword: true
      max_tokens: 256
    trained_layers: 1
    soft_targets: true
    epochs: 20
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01

# sha256 checks a download. rows_sha256 checks your own copy, whatever its disclaimer or line ends.
download:
  dpm:
    dontpatronizeme_pcl.tsv:
      url: https://raw.githubusercontent.com/CRLala/NLPLabs-2024/182ba2cda78bb3d65fc7759fd4a559354a6d5d11/Dont_Patronize_Me_Trainingset/dontpatronizeme_pcl.tsv
      sha256: af91cc09ca71c004401f2ee8f8ed350b14974afca1e20d090b6449971794c7e8
      rows_sha256: dc397e14b8af756033791a9e8e65034ed8e769ff0c4d7a346dd5c20cce64a4b0
    dontpatronizeme_categories.tsv:
      url: https://raw.githubusercontent.com/CRLala/NLPLabs-2024/182ba2cda78bb3d65fc7759fd4a559354a6d5d11/Dont_Patronize_Me_Trainingset/dontpatronizeme_categories.tsv
      sha256: 52cbf8255f319da6938d403cbec4ee5d27e3ea5e921d7ad7365ae26289ea1428
      rows_sha256: 469765eb44a26ec9865ca6bcd3d36a66ef8d94811d7da6a3811dcb287fd640d1
    train_semeval_parids-labels.csv:
      url: https://raw.githubusercontent.com/Perez-AlmendrosC/dontpatronizeme/b29f0fb90df3a3173095fd3eef3f893f9699fa30/semeval-2022/practice%20splits/train_semeval_parids-labels.csv
      sha256: 7e330307ab3e927695eaadfe8e3358b6467bd77311989fb9e38a783b0ff05942
      rows_sha256: a2c6cd99789ec59c7d3943fc7f1d03f5501eb73cbe131421e794b39f0dcf20fe
    dev_semeval_parids-labels.csv:
      url: https://raw.githubusercontent.com/Perez-AlmendrosC/dontpatronizeme/b29f0fb90df3a3173095fd3eef3f893f9699fa30/semeval-2022/practice%20splits/dev_semeval_parids-labels.csv
      sha256: 7ecb54211675d2fc7002374894ebeee47946039c924c6d9306d5f911e73ef273
      rows_sha256: bb19e978551392f8f6bf3be573a8f1d6d05e224dcaefe40d678a71994b2957cc
