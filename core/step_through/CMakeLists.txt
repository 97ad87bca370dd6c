ldscope_layer(step_through USES load_text)
