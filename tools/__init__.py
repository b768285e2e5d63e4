"""Scripts that build, check and package neverc. Run each as `python3 -m tools.NAME`."""
