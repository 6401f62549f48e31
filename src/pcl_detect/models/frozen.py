"""The states of an encoder's frozen layers, for text that is being scored."""

from collections.abc import Iterator, Sequence
from typing import Any

from pcl_detect.features.tokens import Tokens
from pcl_detect.models.phrases.reading import Batch


def batches_through(model: Any, tokens: Tokens, depths: Sequence[int]) -> Iterator[Batch]:
    # Imported here, so that saving a phrase detector does not wait for torch.
    from pcl_detect.features.trunk import states_at

    for batch in tokens.batches(range(len(tokens))):
        found = states_at(model, tokens.take(batch), depths)
        yield batch, {depth: states.cpu().float().numpy() for depth, states in found.items()}
