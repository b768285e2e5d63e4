"""Lays out the compiler's code with BOLT, guided by a training workload."""
