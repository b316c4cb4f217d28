name: doodles
