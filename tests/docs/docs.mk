# Draws each scene of docs/examples again, into the PNG beside it. The pictures have no rule of their
# own, since they are committed, and no build should change them unasked.
.PHONY: docs-pictures
docs-pictures: $(BUILD)/frustum
	for scene in docs/examples/*.json; do \
	    $< render "$$scene" --samples 16 --strict -o "$${scene%.json}.png" || exit; \
	done
