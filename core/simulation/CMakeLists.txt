ldscope_layer(simulation USES loader)
