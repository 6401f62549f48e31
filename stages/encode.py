from pcl_detect.core.params import OnEncoder, Params
from stages.common import PAIRS, STORE, TRUNKS, mark_unused, replacing, run, store_of


def encode(params: Params, name: str) -> None:
    recipe = params.model[name]
    # `fit` encodes any other corpus that an entry reads.
    if not isinstance(recipe, OnEncoder) or not recipe.depths:
        return mark_unused(TRUNKS / name)

    from pcl_detect.models.inputs import TRUNK_LINK
    from pcl_detect.training.features import trunks_of

    store = store_of(params)
    top = trunks_of(store, recipe.encoder, PAIRS / name, recipe.depths)[max(recipe.depths)]
    stored = STORE / top.relative_to(store.root)
    with replacing(TRUNKS / name) as folder:
        (folder / TRUNK_LINK).write_bytes(f"../../../{stored.as_posix()}\n".encode())


if __name__ == "__main__":
    run(encode)
