ldscope_layer(link_report USES link report)
