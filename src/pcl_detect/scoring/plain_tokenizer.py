"""`PlainTokenizer`, under the import path that programs know. It lives in `models.plain`."""

from pcl_detect.models.plain.tokenizer import Encoded, PlainTokenizer

__all__ = ["Encoded", "PlainTokenizer"]
