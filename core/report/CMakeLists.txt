ldscope_layer(report USES compare search graph explain)
