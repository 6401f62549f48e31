# docs/domain-study.md describes every key. The corpora's pins and the validation split are the
# main params.yaml's.
seed: 1
ratios: [1, 2, 10]
ratio_tolerance: 0.1
shots: [16, 64, 256]

views:
  accusing_words: [condes, condec, patronis, patroniz]
  max_tokens: 128
  tokenizer: bert

tfidf:
  max_ngram: 1
  min_documents: 2
  drop_stop_words: true
  drop_punctuation_and_numbers: true
  lemmatise: true
  keyword: true  # here the context is the post before a reply

folds: 10
classical:
  svm:
    recipe: {kind: svm, c: 1.0}
    key: c
    values: [0.03, 0.1, 0.3, 1, 3]
  naive_bayes:
    recipe: {kind: naive_bayes, alpha: 1.0}
    key: alpha
    values: [0.01, 0.03, 0.1, 0.3, 1, 3]
  decision_tree:
    recipe: {kind: decision_tree, max_depth: 10, min_leaf_rows: 1}
    key: max_depth
    values: [3, 10, 30]
  perceptron:
    recipe: {kind: perceptron, epochs: 10}
    key: epochs
    values: [1, 3, 10, 30]
  gradient_boosting:
    recipe: {kind: gradient_boosting, trees: 100, max_depth: 3, learning_rate: 0.2}
    key: trees
    values: [20, 60, 180]
