"""An experiment's results as tables, plots and pages."""
