"""The commands that create and edit recipes, one module for each.

`write/` changes files safely, `generate/` turns a brief into text, and `update/` has the steps that several commands
share when they edit a recipe that exists.
"""
