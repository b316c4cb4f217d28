"""Find the drawing in a photo or a screenshot: the sheet, the light on it, its ruling, and a canvas's border."""
