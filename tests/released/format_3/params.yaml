# docs/params.md describes every key.
models: [svm, roberta, phrases]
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
  source: dpm  # dpm (Don't Patronize Me!), talkdown, sample or table
  path: sample/dpm  # what sample and table read
  encoding: utf-8
  sheet: null
  records: null
  header_row: null
  quoting: true
  missing: []
  positive: null  # the labels that mean PCL, where they are not 0/1, true/false or yes/no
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

# An entry with `<<: *name` takes every key that it does not give from the entry marked `&name`.
# Give each entry an `encoder` of its own: `-S` cannot change a mapping that entries share.
model:
  svm:
    <<: &rows
      task: null
      weighting: null
      ratio: null
      seed: null
      folds: []
      train_on: null
      also_train: []
      also_validate: []
      also_test: []
      hashed: false
    kind: svm
    encoder: null
    c: 0.1
  naive_bayes:
    <<: *rows
    kind: naive_bayes
    encoder: null
    alpha: 0.3
  decision_tree:
    <<: *rows
    kind: decision_tree
    encoder: null
    max_depth: 20
    min_leaf_rows: 10
  perceptron:
    <<: *rows
    kind: perceptron
    encoder: null
    epochs: 10
  gradient_boosting:
    <<: *rows
    kind: gradient_boosting
    encoder: null
    trees: 300
    max_depth: 3
    learning_rate: 0.1

  roberta: &top
    <<: *rows
    kind: transformer
    encoder: &encoder
      name: FacebookAI/roberta-base
      revision: e2da8e2f811d1448a5b465c236feacd80ffbac7b
      frozen_layers: 10
      keyword: true
      max_tokens: 256
      bfloat16: false
    trained_layers: 1
    train_embeddings: true
    pooling: first
    soft_targets: true
    grade_targets: [0, 0.25, 0.5, 0.75, 1]
    pcl_weight: 1
    negative_share: 1
    teacher: null
    teacher_share: 0.5
    epochs: 3
    batch_size: 16
    learning_rate: 0.0002
    head_learning_rate: 0.001
    layer_decay: 1
    warmup: 0.1
    schedule: linear
    weight_decay: 0.01
  bert:
    <<: *top
    encoder:
      <<: *encoder
      name: google-bert/bert-base-uncased
      revision: 86b5e0934494bd15c9632b12f734a8a67f723594
  distilbert:
    <<: *top
    encoder:
      <<: *encoder
      name: distilbert/distilbert-base-uncased
      revision: 12040accade4e8a0f71eabdb258fecc2e7e948be
      frozen_layers: 5
  albert:
    <<: *top
    encoder:
      <<: *encoder
      name: albert/albert-base-v2
      revision: 8e2f239c5f8a2c0f253781ca60135db913e5c80c
  # The small encoder of `make demo`.
  minilm:
    <<: *top
    encoder:
      <<: *encoder
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 5
    epochs: 20

  # Phrase heads on the states that `roberta` encodes too.
  phrases: &phrases
    <<: *rows
    kind: phrases
    encoder:
      <<: *encoder
    lower_layers: [6]
    width: 128
    window: 90
    dropout: 0.3
    span_weight: 1
    soft_targets: true
    grade_targets: [0, 0.25, 0.7, 0.9, 1]
    pcl_weight: 1
    negative_share: 0.3
    epochs: 8
    batch_size: 32
    learning_rate: 0.001
    warmup: 0.1
    schedule: linear
    weight_decay: 0.05
  # The same heads on the small encoder of `make demo`, whose sample has few rows.
  minilm_phrases:
    <<: *phrases
    encoder:
      <<: *encoder
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 5
    lower_layers: [3]
    negative_share: 1
    epochs: 20
  # The detector that ships in the package. `make starter` builds it.
  starter:
    <<: *phrases
    hashed: true
    encoder:
      <<: *encoder
    train_on: starter
    task: both
    weighting: none
    negative_share: 1
    epochs: 3
    dropout: 0.6

  # One layer on RoBERTa-large.
  large:
    <<: *top
    hashed: true
    encoder:
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 18
      keyword: false
      max_tokens: 256
      bfloat16: true
    negative_share: 0.15
    epochs: 6
    learning_rate: 0.0001
    head_learning_rate: 0.0005

  deep_mpnet: &deep
    <<: *top
    hashed: true
    encoder: &mpnet
      name: sentence-transformers/all-mpnet-base-v2
      revision: e8c3b32edf5434bc2275fc9bab85f82640a19130
      frozen_layers: 6
      keyword: false
      max_tokens: 160
      bfloat16: true
    folds: [1, 2]
    trained_layers: null
    train_embeddings: false
    pooling: mean
    grade_targets: [0, 0.25, 0.7, 0.9, 1]
    pcl_weight: 3
    negative_share: 0.2
    learning_rate: 0.00006
    layer_decay: 0.95
  deep_large:
    <<: *deep
    encoder: &roberta_large
      <<: *mpnet
      name: FacebookAI/roberta-large
      revision: 722cf37b1afa9454edce342e7895e588b6ff1d59
      frozen_layers: 12
    trained_layers: 8
    pooling: first
    learning_rate: 0.00004
    head_learning_rate: 0.0003
  # Phrase heads on three layers of the pass that `deep_large` needs too.
  large_phrases:
    <<: *phrases
    hashed: true
    encoder:
      <<: *roberta_large
      frozen_layers: 18
    folds: [1, 2]
    lower_layers: [12, 15]
  # Learns which categories a paragraph has, from the PCL paragraphs alone.
  deep_categories:
    <<: *deep
    encoder:
      <<: *mpnet
    task: categories
    ratio: 0
    negative_share: 1
    epochs: 5
  best:
    kind: committee
    encoder: null
    hashed: true
    members: [large_phrases, deep_mpnet, deep_large]
    category_members: [large_phrases]
    categories_given_pcl: true

  # For news, posts and comments alike.
  general:
    <<: *deep
    encoder:
      <<: *mpnet
    folds: []
    weighting: none
    negative_share: 0.3
    epochs: 2
    also_train: [talkdown]
    also_validate: [talkdown]
    also_test: [talkdown, ucc]

  # A small encoder, trained whole, that also learns from the committed logits of `phrases`.
  fast:
    <<: *deep
    encoder:
      <<: *mpnet
      name: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      frozen_layers: 0
    folds: []
    teacher: phrases
    negative_share: 0.4
    epochs: 4
    learning_rate: 0.00008
    layer_decay: 1

# sha256 checks a download. rows_sha256 checks your own copy, whatever its disclaimer or line ends.
download:
  talkdown:
    talkdown.tar.gz:
      url: https://nlp.stanford.edu/~zijwang/talkdown/talkdown.tar.gz
      # Second-hand, so a mismatch is only a warning.
      sha256: 6b6759ea9b81b35800c89378a70a26529c987088fac28b49d83ef0c14ad19c71
  ucc:
    val.csv:
      url: https://raw.githubusercontent.com/conversationai/unhealthy-conversations/55934d0079073095af8b69807d235e40c8aceff4/corpus/val.csv
      sha256: 4968adb126904bb8778ff4da5c91db5e98f065a8ce3d11026017f227bf47ee69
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
