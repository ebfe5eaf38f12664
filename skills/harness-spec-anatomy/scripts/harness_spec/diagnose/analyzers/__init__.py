"""Work out whose fault an ending was. Each module handles one way to lose a run."""
