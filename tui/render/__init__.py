"""Rich renderers, shared by the printed report and the explorer."""
