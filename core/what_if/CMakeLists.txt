ldscope_layer(what_if USES load_text)
