"""A phrase head's encoder as an ONNX graph, on the CPU and without torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tokenizers import Tokenizer

from pcl_detect.core.files import write_json
from pcl_detect.features.pairs import Pairs, tokenize_pairs
from pcl_detect.features.tokens import Tokens
from pcl_detect.models.exported import batches, open_session
from pcl_detect.models.graph_file import GraphFile
from pcl_detect.models.phrases.reading import Batch
from pcl_detect.models.plain.tokenizer import PlainTokenizer
from pcl_detect.models.trunks import GRAPH_FILE, TRUNK_FILE, TrunkSettings

_TOKENIZER_FILE = "tokenizer.json"


def states_output(depth: int) -> str:
    return f"states_{depth}"


@dataclass(frozen=True)
class ExportedTrunk:
    settings: TrunkSettings
    tokenizer: Tokenizer
    graph: bytes | GraphFile

    @cached_property
    def _session(self) -> Any:
        return open_session(self.graph)

    def pairs(self, texts: Sequence[str], contexts: Sequence[str]) -> Pairs:
        given = contexts if self.settings.keyword else None
        tokenizer = PlainTokenizer(self.tokenizer)
        return tokenize_pairs(tokenizer, texts, given, self.settings.max_tokens)

    def batches(self, tokens: Tokens) -> Iterator[Batch]:
        depths = self.settings.depths
        for batch, feed in batches(tokens):
            found = self._session.run(list(map(states_output, depths)), feed)
            end_to_end = (states.reshape(-1, states.shape[-1]) for states in found)
            yield batch, dict(zip(depths, end_to_end, strict=True))

    def save(self, folder: Path) -> None:
        # A local encoder's path says nothing on another machine.
        local = {"name": GRAPH_FILE} if Path(self.settings.name).is_dir() else {}
        write_json(folder / TRUNK_FILE, self.settings.model_dump() | local)
        self.tokenizer.no_truncation()
        self.tokenizer.save(str(folder / _TOKENIZER_FILE))
        (folder / GRAPH_FILE).write_bytes(self.graph)

    @classmethod
    def load(cls, folder: Path, settings: TrunkSettings) -> Self:
        tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER_FILE))
        return cls(settings, tokenizer, GraphFile.open(folder / GRAPH_FILE))
