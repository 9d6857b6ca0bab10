"""Everything written for people or other programs: pages, figures, tables and exports."""
