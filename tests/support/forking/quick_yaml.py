"""Spares DVC most of its time, which goes to a YAML library written in Python.

After every stage it reads and writes all of dvc.lock, and it parses params.yaml for every hash.
"""

import json
from copy import deepcopy
from functools import cache
from unittest.mock import patch

from dvc.utils.serialize._yaml import _dump, parse_yaml

_parsed = cache(parse_yaml)


def _parse(text, path, typ="safe"):
    if text.startswith('{"schema":'):
        return json.loads(text)
    return deepcopy(_parsed(text, path)) if typ == "safe" else parse_yaml(text, path, typ)


def _write(data, stream):
    if list(data)[:2] == ["schema", "stages"]:
        # JSON is YAML too, so a plain DVC reads this lock.
        stream.write(json.dumps(data))
    else:
        _dump(data, stream)


def install():
    patch("dvc.utils.strictyaml.parse_yaml", _parse).start()
    patch.multiple("dvc.utils.serialize._yaml", parse_yaml=_parse, _dump=_write).start()
