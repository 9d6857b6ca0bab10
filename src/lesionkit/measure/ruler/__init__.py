"""Reading a ruler in the photo: `strokes`, then `rows` of them, their `ticks`, and the ticks' `spacing`."""
