"""What the files of word processors and slide programs have in common."""
