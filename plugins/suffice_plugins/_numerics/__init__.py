"""Kernels, neighbours and compiled loops. Heavy libraries load on first use."""
