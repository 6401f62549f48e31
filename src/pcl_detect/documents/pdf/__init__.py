"""PDF files, whose paragraphs are inferred from where their lines stand."""
