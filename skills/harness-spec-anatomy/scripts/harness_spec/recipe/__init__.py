"""Models a recipe and its files as the harness reads them."""
