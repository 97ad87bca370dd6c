ldscope_layer(inspect USES analysis)
