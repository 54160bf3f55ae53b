"""One file a model. `registry.MODELS` lists them."""
