; A flat drawing: later primitives cover earlier ones.
loadmod window window.mod

color 236 214 176          ; the wall
polygon 4
  0 0
  8 0
  8 4
  0 4

color 178 62 46            ; the roof
polygon 3
  -0.8 4
  8.8 4
  4 7.5

color 84 58 40             ; the door and its knob
polygon 4
  3.3 0
  4.7 0
  4.7 2.8
  3.3 2.8
color 250 204 60
circle2D 4.4 1.4 : 0.1 : 16

color 126 184 222          ; the panes inherit this colour
scale2D 0.7 0.7
translate2D 1.6 2.2
module window
translate2D 4.8 0          ; on top of the two steps above
module window

identity                   ; a smaller one in the gable, turned by 45 degrees
scale2D 0.5 0.5
rotateZ 0.707107 0.707107
translate2D 4 5.4
module window
