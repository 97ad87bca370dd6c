ldscope_layer(graph USES analysis)
