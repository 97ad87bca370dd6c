ldscope_layer(environment USES binary python)
