"""The compiled loop and the interfaces that optimizers and costs are written on."""
