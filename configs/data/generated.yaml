name: generated
