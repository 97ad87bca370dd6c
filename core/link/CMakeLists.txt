ldscope_layer(link USES analysis)
