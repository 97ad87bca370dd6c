ldscope_layer(host USES base)
