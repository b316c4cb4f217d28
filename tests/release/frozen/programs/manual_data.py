import pixo_ai

drawings = pixo_ai.read_drawings("doodles")  # or the path of a file or folder
print(drawings[0].word, drawings[0].key_id, len(drawings[0].strokes))
