"""One module a format. Each has `read(source, to)`, which gives a `Document`."""
