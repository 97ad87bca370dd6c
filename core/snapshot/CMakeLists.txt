ldscope_layer(snapshot USES analysis)
