"""Drafts that `pcl check` and `pcl explain` cannot read whole."""

import io

import docx
from docx.shared import Cm
from PIL import Image


def picture():
    Image.new("RGB", (4, 4), "grey").save(file := io.BytesIO(), "png")
    return file


def save_with_a_scanned_page(path, text="It opens at six."):
    document = docx.Document()
    document.add_paragraph(text)
    document.add_picture(picture(), Cm(19), Cm(27))
    document.save(path)
