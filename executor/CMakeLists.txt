sluice_layer()
