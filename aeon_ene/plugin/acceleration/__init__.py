"""What `accelerate` puts in the place of aeon's functions; `patches` says where each goes.

Each takes aeon's own function as `stock`, and hands it whatever the engine would not answer in
the same way: a callable or a measure that the engine lacks, NaN, or a subclass's own methods.
"""
