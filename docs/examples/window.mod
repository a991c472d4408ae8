; A pane in the colour of whoever inserts it, with white bars.
polygon 4
  -1 -1
  1 -1
  1 1
  -1 1

color 255 255 255
line -1 0 : 1 0
line 0 -1 : 0 1
