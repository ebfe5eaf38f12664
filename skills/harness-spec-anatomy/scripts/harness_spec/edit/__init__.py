"""The commands that create and edit recipes, one module for each.

`write/` changes files safely, `generate/` turns a brief into text, and `update/` applies an edited brief.
`brief_edits/` has what each command changes in a kept brief, and `shared_steps/` what they share to edit in place.
"""
