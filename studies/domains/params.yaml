# docs/data.md describes the corpora.
download:
  talkdown:
    url: https://nlp.stanford.edu/~zijwang/talkdown/talkdown.tar.gz
    # Second-hand, so a mismatch is only a warning.
    sha256: 6b6759ea9b81b35800c89378a70a26529c987088fac28b49d83ef0c14ad19c71
  ucc:
    url: https://raw.githubusercontent.com/conversationai/unhealthy-conversations/55934d0079073095af8b69807d235e40c8aceff4/corpus/val.csv
    sha256: 4968adb126904bb8778ff4da5c91db5e98f065a8ce3d11026017f227bf47ee69
