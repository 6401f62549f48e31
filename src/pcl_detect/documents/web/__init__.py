"""HTML. Markdown and e-mail are read through it too."""
