"""Each target beside its measurement. `make bench` prints the table and the matrix.

A benchmark is a module whose `measure(options)` yields the lines of `benchmarks.rows`. To add one,
put it in the folder of its part, and name it in `__main__`.
"""
