"""Each module here is a group of benchmarks, with a function `rows(bench)`."""
