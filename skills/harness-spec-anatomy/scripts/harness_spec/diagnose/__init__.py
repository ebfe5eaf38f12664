"""Read what a paid run did, and say why it ended as it did. `check` never imports this package."""
