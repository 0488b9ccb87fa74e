ESTIMATORS={}
accelerate=None
def attach(m): pass
def attach_to_loaded(): pass
