"""Reading what a paid run did, and saying why it ended so. `check` never imports this."""
