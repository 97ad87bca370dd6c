ldscope_layer(load_text USES analysis)
