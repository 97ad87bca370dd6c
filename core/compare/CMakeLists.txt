ldscope_layer(compare USES analysis)
