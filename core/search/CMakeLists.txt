ldscope_layer(search USES analysis)
