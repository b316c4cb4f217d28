"""What every other folder leans on: errors, parts, paths, compiling, progress and intervals."""
