ldscope_layer(fix USES snapshot)
