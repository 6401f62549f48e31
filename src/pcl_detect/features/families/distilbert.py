from pcl_detect.features.families import Family

FAMILY = Family(
    parts=(
        *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        *("attention.dropout", "attention.out_lin", "sa_layer_norm"),
        *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
    ),
    head=lambda model, pooled: model.classifier(model.dropout(model.pre_classifier(pooled).relu())),
    layers=lambda base: base.transformer.layer,
    activation=lambda config: config.activation,
    dropouts=lambda config: (0, config.dropout),
    token_types=False,
)
