"""What the engine works on: checked collections, their derived forms, jobs and tiles."""
