"""Steps that prepare columns between reading and fitting."""
