ldscope_layer(python USES facts source)
