def add_marks(item): pass
