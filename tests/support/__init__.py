"""What the Python tests share: a model builder, LiteRT as the oracle, and the runner."""
