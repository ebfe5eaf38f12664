"""What each edit command changes in a kept brief. `apply.py` joins that with `update` into one change."""
