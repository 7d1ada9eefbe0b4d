"""Reports and exports: the menu, offscreen plot rendering and PDF output."""
