"""What every other package uses: errors, labels, text, files, limits and params."""
