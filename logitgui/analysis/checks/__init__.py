"""Model diagnostics. Each returns statistics and a status, which `report.checks` formats."""
