ldscope_layer(report USES load_text compare search graph explain)
