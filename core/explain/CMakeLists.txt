ldscope_layer(explain USES analysis)
