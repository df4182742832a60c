"""The jobs between updates. In a cluster, the chief alone does them."""
