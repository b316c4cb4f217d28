name: quickdraw
