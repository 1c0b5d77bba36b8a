"""After the review: merging, exporting and previewing."""
