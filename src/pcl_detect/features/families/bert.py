from pcl_detect.features.families import Family

FAMILY = Family(
    parts=(
        *("attention.self.query", "attention.self.key", "attention.self.value"),
        *("attention.self.dropout", "attention.output.dense", "attention.output.LayerNorm"),
        *("intermediate.dense", "output.dense", "output.LayerNorm"),
    ),
    head=lambda model, pooled: model.classifier(
        model.dropout(model.base_model.pooler(pooled[:, None]))
    ),
)
