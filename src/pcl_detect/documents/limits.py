"""The stated limits on one document, which is held whole. docs/documents.md lists them."""

# Bytes of the file.
LARGEST_DOCUMENT = 50 * 10**6
# Bytes of the parts of a .docx, .odt or .pptx file, once unpacked.
LARGEST_UNPACKED = 100 * 10**6
# Characters of text: several times a long novel.
MOST_CHARACTERS = 5_000_000
# The characters <, >, & and = in HTML or Markdown, which take far more memory than others.
MOST_MARKUP = 2_000_000
# Pages of a PDF, or slides.
MOST_PAGES = 2_000
