ldscope_layer(usage USES analysis)
