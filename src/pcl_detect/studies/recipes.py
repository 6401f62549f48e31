"""How a study trains a transformer whose encoder comes from the main params."""

from pcl_detect.params import Count, Fraction, Positive, Schedule, Section


class Training(Section):
    trained_layers: Count | None
    epochs: Count
    batch_size: Count
    learning_rate: Positive
    head_learning_rate: Positive
    warmup: Fraction
    schedule: Schedule
    weight_decay: Fraction
