"""What the models read: TF-IDF matrices, token ids and trunk states."""
