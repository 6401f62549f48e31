from pcl_detect.params import Params
from stages.common import CHECKPOINTS, PAIRS, TRUNKS, mark_unused, run


def encode(params: Params, name: str) -> None:
    encoder = params.model[name].encoder
    if not encoder or not encoder.frozen_layers:
        return mark_unused(TRUNKS / name)

    from pcl_detect.devices import pick_device, use_available_cores
    from pcl_detect.features.trunk import build_trunk

    use_available_cores()
    device = pick_device(params.device)
    build_trunk(encoder, PAIRS / name, TRUNKS / name, CHECKPOINTS, device)


if __name__ == "__main__":
    run(encode)
