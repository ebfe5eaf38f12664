"""The steps that several commands share when they edit a recipe that exists."""
