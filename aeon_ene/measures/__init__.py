"""What each distance is: its parameters, recurrence, border, view and bounds.

Nothing here knows about vectors, threads or devices. `catalogue` lists the measures by name.
"""
