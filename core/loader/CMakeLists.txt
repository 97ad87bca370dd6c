ldscope_layer(loader USES environment)
