"""How Python becomes machine code: symbols, tracing, accessors and the compile cache."""
