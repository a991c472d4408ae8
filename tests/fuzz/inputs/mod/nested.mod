; a comment
loadmod part part.mod
color 200 40 0
rotateZ 0.8 0.6
module part
translate 1 2 3
scale 2 2
shear2D 0.1 0
polygon 4
0 0
2 0
1 0.5
1 2
identity
rotateX 0 1
polyline 3
0 0
1 1
2 0 1
point 1 1
==> part.mod <==
line 0 0 : 1 1
circle2D 0 0 : 1 : 6
