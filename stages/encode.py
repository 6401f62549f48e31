from pcl_detect.files import whole_folder
from pcl_detect.params import Params
from stages.common import PAIRS, STORE, TRUNKS, mark_unused, run, store_of


def encode(params: Params, name: str) -> None:
    encoder = params.model[name].encoder
    if not encoder or not encoder.frozen_layers:
        return mark_unused(TRUNKS / name)

    from pcl_detect.models.inputs import TRUNK_LINK
    from pcl_detect.training.features import trunk_of

    store = store_of(params)
    stored = STORE / trunk_of(store, encoder, PAIRS / name).relative_to(store.root)
    with whole_folder(TRUNKS / name) as folder:
        (folder / TRUNK_LINK).write_bytes(f"../../../{stored.as_posix()}\n".encode())


if __name__ == "__main__":
    run(encode)
