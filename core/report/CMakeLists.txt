ldscope_layer(report USES compare search graph inspect explain)
