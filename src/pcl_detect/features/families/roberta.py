from pcl_detect.features.families import Family, bert

FAMILY = Family(
    parts=bert.FAMILY.parts,
    head=lambda model, pooled: model.classifier(pooled[:, None]),
    first_position=lambda config: config.pad_token_id + 1,
)
